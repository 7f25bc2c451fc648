"""Cases, and fake compilers that fail on what a program's text holds."""

from dataclasses import replace

from fuzz.checking_files import check_case
from fuzz.reduce import reduce_case
from oracles.language.casefile import parse_case
from oracles.language.printer import print_declarations
from tests.fuzz.fakes import ScriptedTarget, crash, right

SOURCE = """\
// Copyright: ours.
// at: 0.5, 0.25
// at: 1.5, -0.75
// expect: swift:O leak
// issue: https://example.org/1
import _Differentiation
import Glibc

struct Pair: Differentiable {
  var left: Double
  var right: Double
}

func mix(_ pair: Pair, by weight: Double) -> Double {
  return tanh(pair.left) * weight + pair.right
}

@differentiable(reverse)
func loss(_ first: Double, _ second: Double) -> Double {
  var total = first
  for step in 0..<3 {
    if total > 0 {
      total += mix(Pair(left: total, right: second), by: Double(step))
    }
  }
  let scaled = cos(total) * second
  return scaled - first
}
"""


def crash_in(place):
    return lambda case: replace(crash(case), signature=place)


def failing_on(**behaviours):
    """The first word that the program holds picks the behaviour."""

    def behave(case):
        text = print_declarations(case.program)
        return next((each for word, each in behaviours.items() if word in text), right)(case)

    return behave


def reduce_on(target, source=SOURCE, **options):
    case = parse_case(source)
    [failure] = check_case(case, [target])
    return reduce_case(case, failure, target, **options)


def reduce_with(behaviour, source=SOURCE, **options):
    return reduce_on(ScriptedTarget(behaviour), source, **options)


def body(case):
    """The lines of the functions' bodies."""
    return [line.strip() for line in print_declarations(case.program).splitlines() if line.startswith(" ")]
