"""Files in the shapes that bug reports have."""

import pytest

from fuzz.checking_files import check_case
from tests.fuzz.targets.swift.support import foreign, run_reproducer, square_with

MARK = "@differentiable(reverse)"
# Its gradient is wrong, but only far from the points that we make up.
FAULTY = "if x < 10 { return x * y }; let picked = x > 0 ? x : y; return picked + x"


def result_of(swift, folder, text, confirm=False):
    [result] = check_case(foreign(folder, text), [swift()], confirm=confirm)
    return result


def test_what_the_file_differentiates_is_checked_at_its_own_point(swift, tmp_path):
    text = f"""func faulty(_ x: Double, _ y: Double) -> Double {{ {FAULTY} }}
{MARK} func workaround(_ x: Double, _ y: Double) -> Double {{ x + x }}
let far = 20.0
print(gradient(at: far, 3, of: workaround), gradient(at: far, 3, of: faulty))"""
    result = result_of(swift, tmp_path, text)
    assert result.verdict == "wrong-gradient"
    assert "the entry is `faulty` (line 3)" in result.notes


def test_a_closure_over_private_and_local_names_has_a_reproducer(swift, tmp_path):
    text = f"""@propertyWrapper struct Kept {{ var tag = 7; var wrappedValue: Float }}
struct P: Differentiable {{ @Kept var a: Float = 0 }}
@main struct App {{
  private static func faulty(_ x: Float, _ y: Float) -> Float {{ {FAULTY} }}
  static func main() {{
    let scale: Float = 2
    var p = P()
    p.a = 20
    func scaled(_ x: Float) -> Float {{ x * scale }}
    print(gradient(at: p, 3) {{ p, y in scaled(faulty(p.a, y)) }})
  }}
}}"""
    result = result_of(swift, tmp_path, text, confirm=True)
    assert (result.verdict, result.judgement.gradient) == ("wrong-gradient", (2, 0))
    ended, _ = run_reproducer(result.reproducer, tmp_path)
    assert (ended.returncode, ended.stdout.split()[-2:]) == (1, ["[2.0,", "0.0]"])


@pytest.mark.parametrize(
    "text",
    [
        f"""#if NEVER
        #elseif true
        enum E {{ @MainActor {MARK} private static func f(_ x: Double) -> Double {{ x * x }} }}
        #else
        {MARK} func f(_ x: Float, y: Float) -> Float {{ x }}
        #endif""",
        "for i in 0..<2 { print(await Task { i }.value, gradient(at: Double(i)) { $0 * $0 }) }",
    ],
    ids=["conditional-isolated-private", "await-and-a-point-out-of-reach"],
)
def test_a_sound_file_passes(swift, tmp_path, text):
    result = result_of(swift, tmp_path, text)
    assert result.verdict == "pass"
    assert not any("exit" in note for note in result.notes)


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [("", "inconclusive"), ("UnsafeMutablePointer<Int>(bitPattern: 8)!.pointee = 1", "runtime-crash")],
)
def test_a_file_without_a_callable_entry_is_run_as_it_is(swift, tmp_path, ending, verdict):
    text = f"""@main struct App {{ static func main() {{
  for k in [1.0] {{ print(gradient(at: 2.0) {{ $0 * k }}) }}
  {ending}
}} }}"""
    result = result_of(swift, tmp_path, text)
    assert result.verdict == verdict
    assert "only run as it is" in result.judgement.explanation


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"{MARK} func f(_ x: Double) -> Double {{ let r = x.squareRoot(); return x > 0 ? r : x }}", "pass"),
        (square_with("return (x * x, { _ in .nan })"), "wrong-gradient"),
        (f"{MARK} func f(_ x: Double) -> Double {{ (x * 1e-7 + 1e10) - 1e10 }}", "inconclusive"),
        ("let k = Double.random(in: 1...2)\nprint(gradient(at: 1.0) { $0 * k })", "inconclusive"),
    ],
    ids=["nan-by-design", "nan-by-fault", "absorbed", "random-global"],
)
def test_only_what_is_by_design_is_excused(swift, tmp_path, text, verdict):
    assert result_of(swift, tmp_path, text).verdict == verdict


def test_a_leak_gives_the_size_of_its_block(swift, tmp_path):
    body = (
        "_ = opaque(UnsafeMutableRawPointer.allocate(byteCount: 72, alignment: 8)); return (x * x, { 2 * x * $0 })"
    )
    assert "x block of 72 bytes" in result_of(swift, tmp_path, square_with(body)).judgement.explanation
