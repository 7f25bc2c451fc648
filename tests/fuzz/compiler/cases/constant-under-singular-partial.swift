// Constant arguments under pow and sqrt where the partial is not finite, empty arrays, and writes to constant arrays.
// at: -1.5, [], 2
// at: 0.5, [1.0, 2.0], 3
import _Differentiation
import Glibc
@differentiable(reverse) func g(_ x: Double, _ k: Double, _ z: Double) -> Double { pow(x, k) + x * sqrt(z) }
struct E: Differentiable {}
@differentiable(reverse)
func f(_ x: Double, _ a: [Double], _ n: Int) -> (Double, [Double]) {
  var t = [1, 2, 3]
  t[1] = n
  var c = [[1.0], [2.0]]
  c[1][0] += 3
  let e = [E()] + [E()]
  var z = x
  if n > 0 { z = 0 }
  return (g(x, 2, 0) * Double(t[1]) * c[1][0] * Double(e.count) + sqrt(z) + Double(abs(-n)), a + a)
}
