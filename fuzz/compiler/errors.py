"""The ways in which the compiler declines or fails."""


class DiagnosticError(Exception):
    """The program asks for a derivative that Swift does not give either."""

    def __init__(self, reason: str, line: int) -> None:
        super().__init__(f"line {line}: {reason}" if line else reason)
        self.reason = reason


class UnsupportedError(Exception):
    """The program is valid, but this compiler cannot represent it."""


class VerificationError(Exception):
    """A stage made invalid IR: a fault of the compiler."""

    def __init__(self, problem: str, where: str, *, leaks: bool) -> None:
        super().__init__(problem + where)
        self.problem, self.leaks = problem, leaks
