// Tracked numbers, in a file that does not define them.
// entry: f
// at: 1.5, -0.5
import _Differentiation
protocol Ring: Differentiable {
  @differentiable(reverse) static func * (a: Self, b: Self) -> Self
}
extension Tracked: Ring {}
func cube<T: Ring>(_ v: T) -> T { v * v * v }

func f(_ x: Double, _ y: Double) -> Double {
  var a = Tracked(x), b = Tracked<Float>(1 / 4)
  a *= Tracked(y) - .zero; a /= Tracked(2); a += -a * a
  if a < Tracked(y) { b = cube(b) }
  let c: Tracked<Float> = Tracked(0.5)
  return cube(a).value + Double((b / c).value)
}
