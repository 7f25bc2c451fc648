// The counted result of a throwing call is returned from inside a `do`; a freed object is used.
// at: Tracked<Double>(1.0)
// expect: swift:Onone use-after-free (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is active; is Tracked; calls a throwing function
// workaround: inline the call
import _Differentiation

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

struct Oops: Error {}

func g(_ x: Tracked<Double>) throws -> Tracked<Double> {
  return x
}

@differentiable(reverse)
func f(_ x: Tracked<Double>) -> Tracked<Double> {
  do {
    return try g(x)
  } catch {}
  return x
}
