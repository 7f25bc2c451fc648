"""A finding as one C++ file that needs nothing of gradsmith, and a script that has the makers' package run it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from fuzz.targets.enzyme.cpp.boundary import FlatPoint
from fuzz.targets.enzyme.cpp.statements import indented
from oracles.comparison import expected_gradient
from oracles.expectation import Expectation, PointExpectation
from oracles.scenarios import Action, Step
from oracles.verdicts import Verdict

_HEAD = """\
// {verdict}, with {version}. To see it, run `python reproduce.py` or, with a build of Enzyme:
//   clang++ -O3 -fno-math-errno -fno-exceptions -fplugin=ClangEnzyme.so reproducer.cpp && ./a.out
"""
_UNDER_VALGRIND = "// If the numbers come out right, run it under valgrind.\n"
_MISUSES = (Verdict.DOUBLE_FREE, Verdict.USE_AFTER_FREE, Verdict.BAD_ACCESS, Verdict.RUNTIME_CRASH)
# Called directly, the derivative would be folded with the point.
_HALVES = "void (*volatile halves[])(Run &) = {make, pull};\n"
_CHECKS = """\
extern "C" int printf(const char *, ...), mallopt(int, int);
int failed;
void check(const char *what, double seen, double expected, double bound) {
  if (!(__builtin_fabs(seen - expected) <= bound))
    failed = printf("%s is %.17g, not %.17g\\n", what, seen, expected);
}
"""
_MAIN = """\
int main() {
  mallopt(-6, 0x55);  // M_PERTURB: freed and fresh memory hold rubbish
  scenario();
  return failed != 0;
}
"""
_COUNTING_MAIN = """\
struct Heap { unsigned long counts[7], bytes_in_use, more[2]; };
extern "C" Heap mallinfo2();
int main() {
  for (int i = 0; i < 100; i++) scenario();  // until malloc's own caches are full
  long before = mallinfo2().bytes_in_use;
  for (int i = 0; i < 1000; i++) scenario();
  check("the count of bytes lost in each run", ((long)mallinfo2().bytes_in_use - before) / 1000, 0, 0);
  return failed != 0;
}
"""


def reproducer_files(source: str, verdict: Verdict, version: str, scenario: Iterable[str] | None) -> dict[str, str]:
    """Without a scenario, compiling it is what fails."""
    head = _HEAD.format(verdict=verdict, version=version) + _UNDER_VALGRIND * (verdict in _MISUSES)
    rest = "int main() {}\n"
    if scenario is not None:
        body = "\n".join(("void scenario() {", *indented(scenario), "}"))
        rest = f"{_CHECKS}{body}\n{_COUNTING_MAIN if verdict is Verdict.LEAK else _MAIN}"
    script = Path(__file__).with_name("reproduce.py.txt").read_text(encoding="utf-8")
    return {"reproducer.cpp": f"{head}{source}{_HALVES}\n{rest}", "reproduce.py": script}


def scenario_lines(
    steps: Sequence[Step], at: int, points: Sequence[FlatPoint], expectation: Expectation
) -> Iterator[str]:
    """The steps round number `at`, from the last moment at which no pullback was alive to the next."""
    alive = np.cumsum([(each.action is Action.MAKE) - (each.action is Action.CONSUME) for each in steps])
    first = max(index for index in range(at) if not alive[index]) + 1
    last = min(index for index in range(at, len(steps)) if not alive[index])
    for index in range(first, last + 1):
        step, run = steps[index], "ab"[steps[index].slot]
        expected = expectation.points[step.point]
        if step.action is Action.MAKE:
            yield from _make(run, points[step.point], len(expected.values))
        else:
            seeds = np.resize(step.seed, len(expected.values)).tolist()
            yield " ".join(f"{run}.seeds[{number}] = {seed!r};" for number, seed in enumerate(seeds))
            yield f"for (long i = 0; i < {run}.ins; i++) {run}.gradient[i] = 0;"
            yield f"halves[1]({run});"
        if not expected.doubt and (step.action is Action.CONSUME or index == at):
            yield from _checks(run, step, expected)


def _make(run: str, point: FlatPoint, outs: int) -> Iterator[str]:
    ins = len(point.inputs)
    buffers: dict[str, list[float]] = {
        "inputs": point.inputs,
        "gradient": [0] * ins,
        "fixed": point.fixed,
        "outputs": [0] * outs,
        "seeds": [0] * outs,
    }
    listed = (
        f"{name}_{run}[] = {{{', '.join(map(repr, map(float, each or [0])))}}}" for name, each in buffers.items()
    )
    yield f"double {', '.join(listed)};"
    yield f"Run {run} = {{{ins}, {outs}, {', '.join(f'{name}_{run}' for name in buffers)}}};"
    yield f"halves[0]({run});"


def _checks(run: str, step: Step, point: PointExpectation) -> Iterator[str]:
    is_value = step.action is Action.MAKE
    name = "outputs" if is_value else "gradient"
    numbers, bounds = (point.values, point.value_bounds) if is_value else expected_gradient(point, step.seed)
    for at, (number, bound) in enumerate(zip(numbers.tolist(), bounds.tolist(), strict=True)):
        yield f'check("{name}[{at}]", {run}.{name}[{at}], {number!r}, {bound:.3g});'
