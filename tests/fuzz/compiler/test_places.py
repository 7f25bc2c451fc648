from fuzz.checking_files import check_case
from fuzz.targets.base import TargetOptions
from fuzz.targets.native.target import NativeTarget
from oracles.verdicts import Verdict
from tests.fuzz.compiler.programs import case_of


def test_an_observer_keeps_the_old_value_once_for_each_write():
    case = case_of("""// at: 1.5, 0.7
    struct S: Differentiable { var last: [Double]; var now: [Double] { didSet { last = oldValue } } }
    func g(_ a: inout [Double], _ y: Double) { a.append(y * a[0]) }
    ENTRY(_ x: Double, _ y: Double) -> S {
      var s = S(last: [y], now: [x])
      for _ in 0..<2 { s.now.append(x * s.last[0]); g(&s.now, y) }
      return s
    }""")
    with NativeTarget("Onone", TargetOptions()) as target:
        assert check_case(case, [target])[0].verdict is Verdict.PASS


def test_an_optional_is_changed_in_place_through_its_forced_unwrapping():
    case = case_of("""// at: 1.5, 0.7
    struct S: Differentiable { var v: [Double]; var w: Double }
    func g(_ a: inout [Double], _ y: Double) { a.append(y * a[0]) }
    ENTRY(_ x: Double, _ y: Double) -> Double {
      var s: S? = S(v: [x], w: y)
      for _ in 0..<2 { g(&s!.v, s!.w); s!.w *= x }
      return s!.v[1] * s!.v[2]
    }""")
    with NativeTarget("Onone", TargetOptions()) as target:
        assert check_case(case, [target])[0].verdict is Verdict.PASS
