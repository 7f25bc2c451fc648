// A counted field of a new class instance is read inside two branches; the pullback crashes.
// at: 1.0, true
// expect: swift:Onone runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a field; is active; has a counted type; has a base that is an instance of a class; is in a branch
// workaround: make the class a struct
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

final class S: Differentiable {
  var u: Tracked<Double>

  @differentiable(reverse) init(u: Tracked<Double>) { self.u = u }
}

@differentiable(reverse)
func f(_ x: Double, _ y: Bool) -> Double {
  var a = 0.0
  if 0.0 < 0.0 {
    a = y ? S(u: Tracked(a)).u.value : x
  }
  return a
}
