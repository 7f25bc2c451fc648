"""Writes a finding as a plain Swift program, which exits with a failure for as long as the fault shows."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.targets.swift import modules
from fuzz.targets.swift import reproducer_parts as parts
from fuzz.targets.swift.compiler import BASE_CPU_SECONDS, Compiler
from fuzz.targets.swift.entry import Entry
from fuzz.targets.swift.library import MEMORY_BYTES, STEP_CPU_SECONDS
from fuzz.targets.swift.plain_calls import compiled_call
from fuzz.targets.swift.plain_steps import PlainScenario
from fuzz.targets.swift.platforms import SANITIZER_LINK_FLAGS
from fuzz.targets.swift.source_text import code_only, main_attribute
from oracles.comparison import expected_output
from oracles.expectation import Expectation
from oracles.observation import MemoryModel
from oracles.scenarios import Action
from oracles.verdicts import Verdict

PROGRAM_FILE = "reproducer.swift"
COMMAND_FILE = "reproduce.sh"

# An object that is released once too often on each run is gone after a few.
_CRASH_ROUNDS = 10
_LEAK_ROUNDS = 4


@dataclass(frozen=True, slots=True)
class Finding:
    text: str  # the program's own
    verdict: Verdict
    compiler: Compiler


def compile_reproducer(finding: Finding, entry: Entry | None) -> dict[str, str]:
    """With an entry, the compiler fails only on a call of it."""
    call = f"\n{compiled_call(entry)}" if entry else ""
    limit = f"ulimit -t {BASE_CPU_SECONDS}; " if finding.verdict is Verdict.TIMEOUT else ""
    return _files(finding, finding.text + call, limit + _swiftc(finding))


def whole_reproducer(finding: Finding) -> dict[str, str]:
    """For a program that crashes by itself."""
    return _files(finding, finding.text, f"{_swiftc(finding)} && ./reproducer")


def run_reproducer(
    finding: Finding, scenario: PlainScenario, expectation: Expectation | None, model: MemoryModel
) -> dict[str, str]:
    extra_flags: Sequence[str] = ()
    command = "./reproducer"
    point = expectation.points[scenario.step.point] if expectation else None
    match finding.verdict:
        case Verdict.WRONG_VALUE | Verdict.WRONG_GRADIENT:
            assert point
            is_value = finding.verdict is Verdict.WRONG_VALUE
            expected = expected_output(point, scenario.step)
            helpers, body = _comparison(
                scenario, "value" if is_value else "gradient", *(each.tolist() for each in expected)
            )
        case Verdict.LEAK:
            helpers, body = _leak(scenario)
        case Verdict.MEMORY_GROWTH:
            assert point
            helpers, body = _growth(
                scenario, model.objects_per_pullback + model.objects_per_operation * (point.operations or 0)
            )
        case Verdict.TIMEOUT:
            helpers, body = _repetition(scenario, 1)
            # AddressSanitizer reserves terabytes of addresses.
            memory = "" if finding.compiler.sanitized else f"ulimit -v {MEMORY_BYTES // 1024}; "
            command = f"(ulimit -t {STEP_CPU_SECONDS}; {memory}{command})"
        case Verdict.USE_AFTER_FREE | Verdict.DOUBLE_FREE | Verdict.BAD_ACCESS if not finding.compiler.sanitized:
            helpers, body = _repetition(scenario, _CRASH_ROUNDS)
            body.insert(
                0, "// Freed blocks are scribbled over, so the runtime crashes if it retains or releases one."
            )
            extra_flags = ("-sanitize=address", *SANITIZER_LINK_FLAGS)
        case _:
            helpers, body = _repetition(scenario, _CRASH_ROUNDS)

    if extra_flags or finding.compiler.sanitized:
        helpers = [parts.SANITIZED_LIVE_BLOCKS if each == parts.LIVE_BLOCKS else each for each in helpers]
        command = command.replace("./", f"{parts.SCRIBBLING_SANITIZER} ./")
    elif parts.LIVE_BLOCKS in helpers:
        command = f"{parts.PLAIN_HEAP} {command}"
    text, start = _taken_over(finding.text)
    sections = [
        text.rstrip(),
        parts.HEAD,
        *helpers,
        *scenario.functions(),
        _function("reproMain() -> Never", body),
        start,
    ]
    return _files(finding, "\n\n".join(sections) + "\n", f"{_swiftc(finding, extra_flags)} && {command}")


def _comparison(
    scenario: PlainScenario, what: str, expected: list[float], bounds: list[float]
) -> tuple[list[str], list[str]]:
    numbers, needs_reflection = scenario.numbers()
    helpers = [parts.NUMBERS] * needs_reflection
    helpers.append(_function("reproScenario() -> [Double]", [*scenario.up_to_the_step(), f"return {numbers}"]))
    return helpers, [
        f"let expected: [Double] = {expected!r}",
        f"let bounds: [Double] = [{', '.join(f'{1.01 * bound:.3g}' for bound in bounds)}]  // of rounding errors",
        "let seen = reproScenario()",
        f'print("expected {what}:", expected)',
        f'print("seen {what}:    ", seen)',
        "reproExit(failed: !seen.indices.elementsEqual(expected.indices)",
        "  || !seen.indices.allSatisfy { abs(seen[$0] - expected[$0]) <= bounds[$0] })",
    ]


def _leak(scenario: PlainScenario) -> tuple[list[str], list[str]]:
    """What grows from call to call may be freed with the pullback, so that must stay alive."""
    if scenario.step.action is Action.CALL:
        *setup, _ = scenario.up_to_the_step()
        helpers, repeated = [], f"_ = {scenario.pullback_call(scenario.step)}"
    else:
        setup, helpers, repeated = [], [_function("reproScenario()", scenario.whole())], "reproScenario()"
    return [parts.LIVE_BLOCKS, *helpers], [
        *setup,
        f"{repeated}  // the first run allocates metadata for good",
        "var leaked = 0, grew = true",
        f"for run in 1...{_LEAK_ROUNDS} {{",
        "  let before = reproLiveBlocks()",
        f"  {repeated}",
        "  let gained = reproLiveBlocks() - before",
        "  (leaked, grew) = (leaked + gained, grew && gained > 0)",
        '  print("live blocks gained after run \\(run): \\(leaked)")',
        "}",
        "reproExit(failed: grew)",
    ]


def _growth(scenario: PlainScenario, allowed: int) -> tuple[list[str], list[str]]:
    return [parts.LIVE_BLOCKS, _function("reproScenario()", scenario.whole())], [
        "reproScenario()  // the first run allocates metadata for good",
        "let before = reproLiveBlocks()",
        *scenario.up_to_the_step(),
        "let held = reproLiveBlocks() - before",
        f"withExtendedLifetime(made{scenario.step.slot}) {{}}",
        f'print("the pullback holds \\(held) blocks; the work done explains at most {allowed}")',
        f"reproExit(failed: held > {allowed})",
    ]


def _repetition(scenario: PlainScenario, rounds: int) -> tuple[list[str], list[str]]:
    body = [
        f"for _ in 0..<{rounds} {{ reproScenario() }}",
        'print("no fault")',
        "reproExit(failed: false)",
    ]
    return [_function("reproScenario()", scenario.whole())], body


def _function(signature: str, body: Sequence[str]) -> str:
    return "\n".join((f"@inline(never) private func {signature} {{", *(f"  {line}" for line in body), "}"))


def _taken_over(text: str) -> tuple[str, str]:
    """The program's text, and what makes the check run in place of its @main or after its top-level code."""
    if main := main_attribute(text):
        return text[: main.start()] + text[main.end() :], "@main enum Repro { static func main() { reproMain() } }"
    if re.search(r"(?<![\w.])(?<!func )exit\(", code_only(text)):
        return text, "private func exit(_: Int32) -> Never { reproMain() }\nreproMain()"
    return text, "reproMain()"


def _swiftc(finding: Finding, extra_flags: Sequence[str] = ()) -> str:
    library = ["-parse-as-library"] if main_attribute(finding.text) else []
    swiftc = "swiftc" if finding.compiler.toolchain.is_on_path else finding.compiler.toolchain.swiftc
    flags = [*finding.compiler.executable_flags, *extra_flags, *library]
    command = [swiftc, *flags, "-module-name", "main", PROGRAM_FILE, "-o", "reproducer"]
    if not (finding.compiler.splits and modules.split(finding.text)[0]):
        return shlex.join(command)
    first = [swiftc, *flags, "-module-name", modules.LIBRARY, *modules.LIBRARY_FLAGS, "-c", modules.LIBRARY_FILE]
    return f"{shlex.join(first)} && {shlex.join([*command, '-I.', modules.LIBRARY_OBJECT])}"


def _files(finding: Finding, program: str, command: str) -> dict[str, str]:
    about = f"{finding.verdict}, seen with {finding.compiler.toolchain.version}. This fails while the fault shows:"
    comment = "".join(f"// {line}\n" for line in (about, *f"  {command}".splitlines()))
    library, program = modules.split(program) if finding.compiler.splits else ("", program)
    return {
        **({modules.LIBRARY_FILE: library} if library else {}),
        PROGRAM_FILE: comment + re.sub(r"\A#!", "// #!", program),
        COMMAND_FILE: f'#!/bin/sh\ncd "$(dirname "$0")" || exit 2\n{command}\n',
    }
