"""The Swift text that a program needs ahead of its own declarations."""

DIFFERENTIATION_IMPORT = "import _Differentiation\n"

# Foundation would serve everywhere, but is slow to compile.
MATHS_IMPORT = """\
#if canImport(Glibc)
import Glibc
#else
import Foundation
#endif
"""

IMPORTS = DIFFERENTIATION_IMPORT + MATHS_IMPORT

# Stored cases hold this text and the parser knows it by its tokens, so it must go on knowing every version.
TRACKED_DEFINITIONS = """\
final class TrackedBox<Scalar> { let value: Scalar; init(_ value: Scalar) { self.value = value } }
struct Tracked<Scalar: Differentiable & FloatingPoint>: Differentiable, AdditiveArithmetic, Comparable
where Scalar == Scalar.TangentVector {
  typealias TangentVector = Self
  @noDerivative let box: TrackedBox<Scalar>
  init(_ value: Scalar) { box = TrackedBox(value) }
  var value: Scalar { box.value }
  static var zero: Self { Self(0) }
  static func == (a: Self, b: Self) -> Bool { a.value == b.value }
  static func < (a: Self, b: Self) -> Bool { a.value < b.value }
  @differentiable(reverse) static prefix func - (a: Self) -> Self { Self(-a.value) }
  @differentiable(reverse) static func + (a: Self, b: Self) -> Self { Self(a.value + b.value) }
  @differentiable(reverse) static func - (a: Self, b: Self) -> Self { Self(a.value - b.value) }
  @differentiable(reverse) static func * (a: Self, b: Self) -> Self { Self(a.value * b.value) }
  @differentiable(reverse) static func / (a: Self, b: Self) -> Self { Self(a.value / b.value) }
  static func += (a: inout Self, b: Self) { a = a + b }
  static func -= (a: inout Self, b: Self) { a = a - b }
  static func *= (a: inout Self, b: Self) { a = a * b }
  static func /= (a: inout Self, b: Self) { a = a / b }
  typealias Binary = (value: Self, pullback: (Self) -> (Self, Self))
  @derivative(of: init)
  static func dInit(_ a: Scalar) -> (value: Self, pullback: (Self) -> Scalar) { (Self(a), { $0.value }) }
  @derivative(of: value) func dValue() -> (value: Scalar, pullback: (Scalar) -> Self) { (value, { Self($0) }) }
  @derivative(of: -) static func dNeg(_ a: Self) -> (value: Self, pullback: (Self) -> Self) { (-a, { -$0 }) }
  @derivative(of: +) static func dAdd(_ a: Self, _ b: Self) -> Binary { (a + b, { ($0, $0) }) }
  @derivative(of: -) static func dSub(_ a: Self, _ b: Self) -> Binary { (a - b, { ($0, -$0) }) }
  @derivative(of: *) static func dMul(_ a: Self, _ b: Self) -> Binary { (a * b, { ($0 * b, $0 * a) }) }
  @derivative(of: /) static func dDiv(_ a: Self, _ b: Self) -> Binary { (a / b, { ($0 / b, -($0 / b) * (a / b)) }) }
}
"""

CHOICE = "Choice"
CHOICE_CASES = ("zero", "one", "two")  # by the Int that each stands for
CHOICE_DEFINITIONS = """\
enum Choice {
  case zero, one, two, other(Int)
  init(_ n: Int) { self = n == 0 ? .zero : n == 1 ? .one : n == 2 ? .two : .other(n) }
}
"""

WRAPPED = "Wrapped"
WRAPPED_DEFINITIONS = """\
@propertyWrapper struct Wrapped<Value> { var wrappedValue: Value }
extension Wrapped: Differentiable where Value: Differentiable {}
"""

ANY_SCALE = "anyScale"
ANY_SCALE_FACTORS = (0.5, -0.75)  # for an even Int, and an odd one
ANY_SCALE_DEFINITIONS = """\
protocol Scaling { @differentiable(reverse, wrt: x) func times(_ x: Double) -> Double }
struct Halving: Scaling { @differentiable(reverse, wrt: x) func times(_ x: Double) -> Double { x * 0.5 } }
struct Weighing: Scaling {
  let weights = [-0.75]
  @differentiable(reverse, wrt: x) func times(_ x: Double) -> Double { x * weights[0] }
}
func anyScale(_ n: Int) -> any Scaling { n % 2 == 0 ? Halving() : Weighing() }
"""

# Each helper's definitions, by what a printed program that needs it holds.
HELPERS = {
    ("Tracked<", "Tracked(", "Tracked:", "Tracked "): TRACKED_DEFINITIONS,
    (f"switch {CHOICE}(",): CHOICE_DEFINITIONS,
    (f"@{WRAPPED} ",): WRAPPED_DEFINITIONS,
    (f"{ANY_SCALE}(",): ANY_SCALE_DEFINITIONS,
}


def helpers_for(declarations: str) -> list[str]:
    return [text for marks, text in HELPERS.items() if any(mark in declarations for mark in marks)]
