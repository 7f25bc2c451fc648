// A loop makes a constant buffer and a box, and uses neither.
// storage: array-in-place
// at: -1.3
// expect: enzyme:reverse leak (seen on enzyme-ad 0.0.16)
// expect: enzyme:split leak (seen on enzyme-ad 0.0.16)
// trigger: an array literal; has over two arguments; is in a `while` loop
// trigger: an aggregate; is changed in place; has over two arguments; is a base of a part of a value; is in a function that holds a loop
// workaround: build the array with `append`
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

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = x
  while a < 0.0 {
    a += 1.0
    let b = Tracked([0.0, 1.0, 0.0][0])
  }
  return 0.0
}
