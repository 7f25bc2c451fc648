"""Reads what Enzyme prints."""

import re
import signal

from oracles.observation import Ending, Observation

_LINE_WIDTH = 300
_COMPLAINT = re.compile(r"^.*(?:Assertion `|LLVM ERROR|UNREACHABLE executed|terminate called).*", re.MULTILINE)
_REFUSAL = re.compile(r"^error: .*?(Enzyme: .*)", re.MULTILINE)
_WARNING = re.compile(r"^warning: (?:.*?Enzyme: )?(.*)", re.MULTILINE)


def asks_for_runtime_activity(log: str) -> bool:
    return "Mismatched activity" in log


def warnings(log: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"Enzyme warned: {_gist(each)}" for each in _WARNING.findall(log)))


def refusal(log: str) -> Observation | None:
    """Enzyme goes on after an error, so whatever follows one does not count."""
    found = _REFUSAL.search(log)
    return found and Observation(Ending.REJECTED, message=found[1][:_LINE_WIDTH], signature=_gist(found[1]))


def not_compiled(log: str) -> Observation:
    first = next((line for line in log.splitlines() if "error" in line), log.strip())
    return Observation(
        Ending.UNSUPPORTED, message=f"gradsmith cannot write this program in C++: {first[:_LINE_WIDTH]}"
    )


def compiler_crash(status: int, log: str) -> Observation:
    how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
    complaint = next(iter(_COMPLAINT.findall(log)), "")
    return Observation(Ending.COMPILER_CRASHED, message=f"{how}\n{complaint}", signature=f"{how} {complaint}")


def runtime_failure(number: int | None, log: str) -> tuple[str, str]:
    how = signal.Signals(number).name if number else "the program called exit"
    return how, how


def _gist(message: str) -> str:
    """The words before any IR."""
    return re.split(r"[%@<{\[]|\s{2}|: (?=.*[%@])", message.removeprefix("Enzyme: "))[0].strip()
