import os
import subprocess
from dataclasses import replace
from pathlib import Path

from fuzz.checking_files import check_case
from oracles.judge import judge
from oracles.language.case import ForeignCase
from oracles.language.casefile import parse_case, read_any_case
from oracles.numeric import evaluate

CORPUS = Path(__file__).parents[4] / "corpus"
IMPORT = "import _Differentiation\n"


def case_of(text, *points):
    """A case as the generator gives it: without text of its own."""
    return replace(parse_case("".join(f"// at: {point}\n" for point in points) + IMPORT + text), source=None)


def foreign(folder, text, *points):
    """Its text starts on line 3, plus one for each point. An actor keeps it outside our subset."""
    path = folder / "mine.swift"
    path.write_text("".join(f"// at: {point}\n" for point in points) + IMPORT + "actor Outsider {}\n" + text)
    case = read_any_case(path)
    assert isinstance(case, ForeignCase)
    return case


def checked(case, target):
    [result] = check_case(case, [target], confirm=False)
    return result.judgement


def judged(case, observation, target):
    return judge(observation, evaluate(case).expectation, target.memory_model, len(case.points))


def run_reproducer(files, folder):
    """Also tells whether it was built: one that does not compile fails too, and shows nothing."""
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "reproducer").unlink(missing_ok=True)
    quick = {"SWIFT_BACKTRACE": "enable=no", "LLVM_DISABLE_SYMBOLIZATION": "1"}
    ended = subprocess.run(["sh", folder / "reproduce.sh"], capture_output=True, text=True, env=os.environ | quick)
    return ended, (folder / "reproducer").exists()


def square_with(derivative_body, declarations=""):
    """An entry whose only operation has a custom derivative."""
    return f"""{declarations}
@inline(never) @_optimize(none) func opaque<T>(_ value: T) -> T {{ value }}
func square(_ x: Double) -> Double {{ x * x }}
@derivative(of: square) func dSquare(_ x: Double) -> (value: Double, pullback: (Double) -> Double) {{
  {derivative_body}
}}
@differentiable(reverse) func f(_ x: Double) -> Double {{ square(x) }}
"""


LEAKS_A_CLOSURE = square_with(
    """let held = hold(x), cell = UnsafeMutablePointer<Held>.allocate(capacity: 1)
  cell.initialize(to: held)
  opaque(cell).deallocate()
  return (x * x, held.pullback)""",
    "struct Held { var pullback: (Double) -> Double }\n"
    "@inline(never) func hold(_ x: Double) -> Held { Held { 2 * x * $0 } }",
)

OVER_RELEASES = square_with(
    """let saved = Saved(x)
  return (x * x, { v in
    defer { Unmanaged.passUnretained(saved).release() }
    return 2 * saved.x * v
  })""",
    "final class Saved { let x: Double; init(_ x: Double) { self.x = x } }",
)
