import subprocess

import pytest

from fuzz.checking_files import check_case
from oracles.language.errors import InputError, SourceError
from tests.fuzz.targets.swift.support import checked, foreign, run_reproducer

MARK = "@differentiable(reverse)"
TERNARY_FAULT = "let picked = x > 0 ? x : y; return picked + x"

SCRIPT = """
/* a /* nested */ func fake() { */
import Foundation
var table: [Double] = []
for i in 0..<3 { table.append(Double(i) + 1) }
public struct Model: Differentiable {
  public var weights: [Double]
  var bias, gain: Float
  @noDerivative var steps = 2
  var doubled: Float { bias * 2 }
}
@inline(never)
@differentiable(reverse, wrt: (model, x))
private func loss(of model: Model, at x: Double, _ k: Double, flag: Bool = true) -> Double {
  x * model.weights[1] * table[2] + Double(model.bias * model.gain) * k
}
print("} \\(loss(of: Model(weights: [1, 2], bias: 1, gain: 2), at: 1, 2) + Double("1")!)")
exit(0)
"""


@pytest.mark.parametrize("configuration", ["Onone", "O"])
def test_a_script_with_a_private_entry_and_a_struct(swift, tmp_path, configuration):
    case = foreign(tmp_path, SCRIPT, "Model(weights: [1.0, 2.0], bias: 0.5, gain: 4.0), 1.5, 10.0")
    seen = checked(case, swift(configuration))
    assert (seen.verdict, seen.gradient) == ("pass", (0, 4.5, 40, 5, 6))


@pytest.mark.parametrize(
    "text",
    [
        SCRIPT,
        f"""@main struct App {{ static func main() {{}}
        {MARK} static func f(x: Float) -> [Float] {{ [x * x, x] }} }}""",
        f"""final class Scale: Differentiable {{ var w: Double; init(weight: Double) {{ w = weight }}
        {MARK} func apply(_ x: Double) -> Double {{ w * x * x }} }}""",
        f"""struct Oops: Error {{}}
        {MARK} func f(_ x: Double) throws -> Double {{ if x < 0 {{ throw Oops() }}; return x * x }}""",
        f"{MARK} func f(_ x: Double) -> Double {{ precondition(x > 0.7); return Double(Float(x) * Float(x)) * x }}",
    ],
    ids=["script", "main", "method", "throws", "hidden-float"],
)
def test_default_points(swift, tmp_path, text):
    assert checked(foreign(tmp_path, text), swift()).verdict == "pass"


def test_a_bug_report_that_asserts_the_right_gradient(swift, tmp_path):
    text = f"""func f(_ x: Double, _ y: Double) -> Double {{ {TERNARY_FAULT} }}
precondition(gradient(at: 2.0, 3.0, of: f).0 == 2)"""
    seen = checked(foreign(tmp_path, text), swift())
    assert (seen.verdict, seen.others, seen.gradient) == ("wrong-gradient", (), (1, 0))


@pytest.mark.parametrize(
    ("text", "point", "why"),
    [
        ("x * withoutDerivative(at: y)", "2.0, 3.0", "withoutDerivative"),
        ("x * Double.maximum(x, y)", "1.0, 1.0", "kink"),
        ("x == 0 ? 0 : x * y", "0.0, 3.0", "edge of a branch"),
        ("x * y * Double.random(in: 1...2)", "2.0, 3.0", "different values"),
    ],
)
def test_what_differences_cannot_judge_is_inconclusive(swift, tmp_path, text, point, why):
    case = foreign(tmp_path, f"{MARK} func f(_ x: Double, _ y: Double) -> Double {{ {text} }}", point)
    seen = checked(case, swift())
    assert seen.verdict == "inconclusive"
    assert why in seen.explanation


def test_a_mismatch_that_may_be_by_design_is_no_pass_elsewhere(swift, tmp_path):
    text = f"{MARK} func f(_ x: Double) -> Double {{ x > 0 ? x * withoutDerivative(at: x) : x * x }}"
    assert checked(foreign(tmp_path, text, "-2.0"), swift()).verdict == "pass"
    assert checked(foreign(tmp_path, text, "-2.0", "2.0"), swift()).verdict == "inconclusive"


def test_a_count_without_derivative_excuses_nothing(swift, tmp_path):
    body = f"_ = withoutDerivative(at: [x].count - 1); {TERNARY_FAULT}"
    case = foreign(tmp_path, f"{MARK} func f(_ x: Double, _ y: Double) -> Double {{ {body} }}", "2.0, 3.0")
    assert checked(case, swift()).verdict == "wrong-gradient"


@pytest.mark.parametrize("mark", [MARK, ""])
def test_a_diagnostic_has_the_files_own_place(swift, tmp_path, mark):
    seen = checked(foreign(tmp_path, f"{mark} func f(_ x: Double) -> Double {{\n  x + nothing\n}}"), swift())
    assert seen.verdict == "rejected"
    assert f"{tmp_path}/mine.swift:4:7: error: cannot find 'nothing' in scope" in seen.explanation


@pytest.mark.parametrize(
    ("text", "points", "advice"),
    [
        ("", [], "add a top-level `@differentiable"),
        (f"{MARK} func f<T: Differentiable>(_ x: T) -> T {{ x }}", [], "is generic"),
        (f"{MARK} func f(_ x: Double, _ s: String) -> Double {{ x }}", [], "add an `// at:` line"),
        (f"{MARK} func f(_ x: Double) -> Double {{ x }}", ["1.0, 2.0"], "has 2 values"),
        (f"{MARK} func f(_ x: Double) -> Double {{ x }}", ["[1.0]"], "correct the `// at:` line"),
        (f"{MARK} func f(_ x: Double?) -> Double {{ x! }}", ["1.0"], "Optional<Double>"),
        (f"{MARK} func f(_ x: Double) -> Double {{ precondition(x > 99); return x }}", [], "add an `// at:` line"),
    ],
)
def test_a_file_that_cannot_be_called_says_what_to_add(swift, tmp_path, text, points, advice):
    with pytest.raises(SourceError, match=advice):
        checked(foreign(tmp_path, text, *points), swift())


@pytest.fixture(scope="module")
def module_folder(swift, tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    (folder / "cube.swift").write_text(f"""import _Differentiation
{MARK} public func cube(_ x: Double) -> Double {{ x * x * x }}
{MARK} public func frozen(_ x: Double) -> Double {{ x * withoutDerivative(at: x) }}
{MARK} public func faulty(_ x: Double, _ y: Double) -> Double {{ {TERNARY_FAULT} }}""")
    command = ["swiftc", "-emit-library", "-emit-module", "-module-name", "Cube", "cube.swift"]
    subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture
def with_module(swift, module_folder, monkeypatch):
    monkeypatch.chdir(module_folder)
    return swift("Onone", "-I", ".", "-L.", "-lCube")


def calling(expression, folder, header=""):
    return foreign(folder, f"import Cube\n{MARK} func f(_ x: Double) -> Double {{ {expression} }}", f"2.0{header}")


def test_a_case_may_import_the_users_own_module(swift, with_module, tmp_path):
    case = calling("cube(x)", tmp_path)
    seen = checked(case, with_module)
    assert (seen.verdict, seen.gradient, with_module.flags[-1]) == ("pass", (12,), "-lCube")
    assert checked(case, swift("Onone", "-I", ".")).verdict == "rejected"


@pytest.mark.parametrize("header", ["", "\n// gradient: 2"])
def test_a_constant_by_design_inside_a_module_is_no_finding(with_module, tmp_path, header):
    [result] = check_case(calling("frozen(x)", tmp_path, header), [with_module])
    assert result.verdict == "inconclusive"
    assert "the module Cube" in result.judgement.explanation
    assert "the gradient at point 1 differs" in result.notes[0]


def test_a_stated_gradient_shows_a_fault_inside_a_module_from_any_folder(with_module, tmp_path):
    [result] = check_case(calling("faulty(x, 3)", tmp_path, "\n// gradient: 2"), [with_module])
    assert result.verdict == "wrong-gradient"
    ended, _ = run_reproducer(result.reproducer, tmp_path)
    assert (ended.returncode, ended.stdout.splitlines()[-1].split()) == (1, ["seen", "gradient:", "[1.0]"])


def test_the_user_hears_of_a_top_level_crash_and_of_the_points(swift, tmp_path):
    case = foreign(tmp_path, f"{MARK} func f(_ x: Double) -> Double {{ x * x }}\nprint([1.0][3])")
    [result] = check_case(case, [swift()])
    assert result.verdict == "inconclusive"
    assert "top-level code crashed with SIG" in result.judgement.explanation
    assert "top-level code crashed with SIG" in result.notes[0]
    assert f"the points are ({result.judgement.gradient[0] / 2}), (" in result.notes[1]


@pytest.mark.parametrize(("stop", "points"), [("exit(1)", ["2.0"]), ("fatalError()", [])])
def test_a_global_that_was_never_set_up_is_no_finding(swift, tmp_path, stop, points):
    text = f"""import Foundation
guard CommandLine.arguments.count > 1 else {{ {stop} }}
let weights = CommandLine.arguments.map {{ Double($0.count) }}
{MARK} func f(_ x: Double) -> Double {{ x * weights[0] }}"""
    with pytest.raises(SourceError, match="set up no global after that"):
        checked(foreign(tmp_path, text, *points), swift())


@pytest.mark.parametrize(
    "flags", [["-no-such-flag"], *([tool, "-no-such-flag"] for tool in ("-Xfrontend", "-Xllvm", "-Xcc"))]
)
def test_a_bad_flag_is_bad_input(swift, tmp_path, flags):
    with pytest.raises(InputError, match=r"cannot work with.*: .*no-such-flag.*--swift-flag"):
        checked(foreign(tmp_path, f"{MARK} func f(_ x: Double) -> Double {{ x }}"), swift("Onone", *flags))
