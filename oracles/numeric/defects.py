"""Why a program has no expectation."""

from enum import StrEnum


class Defect(StrEnum):
    NOT_FINITE = "not finite"
    TRAPS = "traps"
    OUT_OF_BUDGET = "out of budget"
    TOO_DEEP = "too deep"


class DefectError(Exception):
    """Ends a run. The innermost statement that it passes fills in `line`."""

    def __init__(self, defect: Defect, detail: str) -> None:
        super().__init__(defect, detail)
        self.defect, self.detail, self.line = defect, detail, 0

    def __str__(self) -> str:
        return f"line {self.line}: {self.detail}" if self.line else self.detail
