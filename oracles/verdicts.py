"""The outcomes of checking one program on one target."""

from enum import StrEnum


class Verdict(StrEnum):
    """Findings come first, in order of precedence."""

    COMPILER_CRASH = "compiler-crash"
    TIMEOUT = "timeout"
    DOUBLE_FREE = "double-free"
    USE_AFTER_FREE = "use-after-free"
    BAD_ACCESS = "bad-access"
    RUNTIME_CRASH = "runtime-crash"
    WRONG_VALUE = "wrong-value"
    WRONG_GRADIENT = "wrong-gradient"
    LEAK = "leak"
    MEMORY_GROWTH = "memory-growth"
    PASS = "pass"
    REJECTED = "rejected"
    UNSUPPORTED = "unsupported"
    INCONCLUSIVE = "inconclusive"

    @property
    def is_finding(self) -> bool:
        return self not in (Verdict.PASS, Verdict.REJECTED, Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE)
