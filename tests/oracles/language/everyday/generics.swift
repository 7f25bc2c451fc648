// Conditional conformances, `where` clauses and names that hide the library's.
// entry: f
// at: 1.5, -0.5
import _Differentiation
import Foundation

protocol Field: Differentiable where Self == TangentVector {
  @differentiable(reverse) static func / (a: Self, b: Self) -> Self
  @differentiable(reverse) static prefix func - (a: Self) -> Self
}
extension Float: Field {}
extension Double: Field {}

struct Box<Value> {
  var held: Value
  func other() -> Box<Float> { Box<Float>(held: 0.5) }
  static func wrap(_ v: Value) -> Self { Box(held: v) }
}
extension Box: Differentiable where Value: Differentiable {}

struct Limits: Differentiable {
  var max: Double
  @differentiable(reverse, wrt: (self, v))
  func clamp(_ v: Double, times: Int = 1) -> Double { Swift.max(0.0, Double(times)) * Double.minimum(v, max) }
}

@differentiable(reverse where T: Differentiable)
func second<T>(_ a: T, _ b: T) -> T { b }
func ratio<T: Field>(_ a: T, _ b: T) -> T { -a / b }
func length<T: BinaryFloatingPoint & Differentiable>(_ a: T, plus b: T = 0) -> T where T.TangentVector == T {
  a > .zero ? fma(a, a, b).squareRoot() : T(2)
}

func f(_ x: Double, _ y: Double) -> Double {
  let box = Box<Double>.wrap(x), exp = exp(y)
  let ratio = ratio(1, 4) + Double(ratio(box.other().held, 2))
  return box.held + exp + ratio + second(1, y) + length(x, plus: 4) + length(y) + Limits(max: 1).clamp(x, times: 2)
}
