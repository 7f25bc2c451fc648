"""Reads what the compiler, the linker and a crashed program print: the part worth showing, and a signature."""

import re
import signal

from fuzz.targets.swift.compiler import MEMORY_BYTES, SOURCE_NAME
from fuzz.targets.watching.workspace import Exit
from oracles.observation import Ending, Observation

# A verifier prints whole functions. These keep its complaint and the compiler's account of what it was doing.
_LINES_BEFORE_STACK = 12
_LINES_OF_STACK = 30
_LINE_WIDTH = 300
_SIGNATURE_WIDTH = 200

_ERROR = re.compile(r"^(?:(?P<file>.+?):(?P<line>\d+)(?::\d+)?: )?error: (?P<message>.*)", re.MULTILINE)
_OUT_OF_MEMORY = re.compile(r"LLVM ERROR: out of memory|std::bad_alloc|failed to allocate \d+ bytes")
_FRAME = re.compile(r"Current stack trace:|\d+ +\S+ +0x[0-9a-f]+ ")
_PASS = re.compile(r'While running pass #\d+ \w+ "([^"]+)"|Running pass ["\']([^"\']+)["\']')
_ACTIVITY = re.compile(r"^\d+\.\tWhile (?:evaluating request (\w+)|(\w+(?: [a-zA-Z]+)?))", re.MULTILINE)
# The compiler's own words for what is wrong, the most telling first.
_COMPLAINTS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^Assertion failed: (.*?)(?: at \S+:\d+\.)?$",
        r"Assertion `(.*)' failed",
        r"SIL (?:memory lifetime )?(?:verification failed|failure in \S+): (.*)",
        r"^Begin Error in Function.*\n(?:Error#.*\n)?(.*)",
        r"(?:Fatal error|LLVM ERROR|UNREACHABLE executed|Abort): (.*)",
        r"^([A-Z][^\n%]*!)$",  # LLVM's verifier
        r"^<unknown>:0: note: (.*)",
    )
]
_PARTICULARS = [
    (re.compile(r"'[^' ][^']*'(?!\w)"), "'_'"),
    (re.compile(r"@?\$s\w+"), "_"),
    (re.compile(r"(?<![\w.])(?:0x[0-9a-fA-F]+|\d+(?:\.\d+)?)\b"), "N"),
]


def normalized(text: str) -> str:
    """Without names, addresses and numbers."""
    for pattern, replacement in _PARTICULARS:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())[:_SIGNATURE_WIDTH]


def error_lines(output: str) -> list[int]:
    """The lines of our source file that have a diagnostic."""
    return [int(error["line"]) for error in _ERROR.finditer(output) if error["file"] == SOURCE_NAME]


def compiler_failure(ended: Exit) -> Observation:
    if ended.status == -signal.SIGXCPU or _ran_out_of_memory(ended):
        limit = "CPU time" if ended.status == -signal.SIGXCPU else "memory"
        message = f"it went past its limit on {limit}\n{_crash_report(ended.output)}".strip()
        # Type inference is exponential by design, and swiftc itself refuses such an expression, given time.
        if "While type-checking expression" in stack_of(ended.output):
            return Observation(
                Ending.REJECTED, message=message, signature="an expression takes too long to type-check"
            )
        return Observation(Ending.COMPILER_TIMED_OUT, message=message, signature=f"the compiler's {limit}")
    if ended.status < 0 or "Stack dump:" in ended.output:
        signature = f"{_stage(ended.output)}: {_complaint(ended)}"
        return Observation(Ending.COMPILER_CRASHED, message=_crash_report(ended.output), signature=signature)
    return _refusal(ended.output)


def _ran_out_of_memory(ended: Exit) -> bool:
    """A compiler that reads a size from wild memory fails in the same words, while it still holds little."""
    return ended.peak_bytes > MEMORY_BYTES / 8 and _OUT_OF_MEMORY.search(ended.output) is not None


def link_failure(output: str) -> Observation:
    """A missing symbol of the program's own module is the compiler's fault. Any other wants a library."""
    if re.search(r"(?:undefined|Undefined|duplicate|multiple)[^\n]*(?:\$s4main|\$s7Library|\bmain\.\w)", output):
        return Observation(Ending.COMPILER_CRASHED, message=_clipped(output), signature="link: a symbol is missing")
    advice = "to link a library of yours, pass -L and -l with --swift-flag"
    return Observation(
        Ending.REJECTED, message=f"{_clipped(output)}\n{advice}", signature="link: a library is missing"
    )


def runtime_failure(wait_signal: int | None, errors: str) -> tuple[str, str]:
    """The message and the signature. Without a signal, the program called exit."""
    how = signal.Signals(wait_signal).name if wait_signal else "the program called exit"
    complaints = re.findall(r"(?:Fatal error|Precondition failed|Assertion failed)\b:?[^\n]*", errors)
    said = complaints[0] if complaints else ""
    last_words = [line for line in errors.splitlines() if not _FRAME.match(line)][-_LINES_BEFORE_STACK:]
    return "\n".join((how, *(line[:_LINE_WIDTH] for line in last_words))), normalized(
        f"{how}: {said}" if said else how
    )


def _refusal(output: str) -> Observation:
    first = _ERROR.search(output)
    if first is None:
        return Observation(Ending.REJECTED, message=_clipped(output), signature=normalized(output))
    # Differentiation has only a few errors; the note after one gives the reason.
    rest = output[first.start() :]
    reasons = re.findall(r": note: (?!when differentiating)(.*)", re.split(r"\n.*: error: ", rest)[0])
    reason = f" ({reasons[0]})" if reasons and "differentiable" in first["message"] else ""
    return Observation(Ending.REJECTED, message=_clipped(rest), signature=normalized(first["message"] + reason))


def stack_of(output: str) -> str:
    """The compiler's account of what it was doing, and its complaint's first lines, which may name a function."""
    before, _, after = _without_warnings(output).partition("Stack dump:")
    account = re.split(r"^Stack dump without|^ *#0 ", after, flags=re.MULTILINE)[0]
    lines = [line for line in account.splitlines() if line.strip() and "Program arguments:" not in line]
    complaint = [line for line in before.splitlines() if line.strip() and not line.startswith("Please submit")]
    return "\n".join((*complaint[:_LINES_BEFORE_STACK], *lines))


def _without_warnings(output: str) -> str:
    """Each is followed by the source line and a caret, and perhaps by the text of a fix."""
    diagnostic = rf"^{SOURCE_NAME}:\d+:\d+: (?:warning|note|remark): .*\n.*\n[ \t~]*\^.*\n(?: .*\n|\n)?"
    return re.sub(diagnostic, "", output, flags=re.MULTILINE)


def _crash_report(output: str) -> str:
    return _clipped(stack_of(output), _LINES_BEFORE_STACK + _LINES_OF_STACK)


def _clipped(text: str, lines: int = _LINES_OF_STACK) -> str:
    return "\n".join(line[:_LINE_WIDTH] for line in text.strip().splitlines()[:lines])


def crashing_pass(report: str) -> str | None:
    passes = _PASS.findall(report)
    return "".join(passes[-1]) if passes else None


def _stage(output: str) -> str:
    """The innermost pass, and the last thing that the compiler says it was doing."""
    account = output.partition("Stack dump:")[2]
    passes, activities = _PASS.findall(account), _ACTIVITY.findall(account)
    innermost = ["".join(found[-1]) for found in (passes, activities) if found]
    return ", ".join(each for each in innermost if each != "running pass") or "the frontend"


def _complaint(ended: Exit) -> str:
    output = _without_warnings(ended.output)
    for pattern in _COMPLAINTS:
        if found := pattern.search(output):
            return normalized(found[1])
    return signal.Signals(-ended.status).name if ended.status < 0 else "a crash"
