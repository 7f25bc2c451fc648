// A loop sums a running quotient; the gradient misses the earlier terms.
// at: 2.0
// expect: enzyme:reverse wrong-gradient (seen on enzyme-ad 0.0.16)
// expect: enzyme:split wrong-gradient (seen on enzyme-ad 0.0.16)
// trigger: a use of `/`; is active; is in a loop
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  var b = 1.0
  for _ in 0..<2 {
    b /= x
    a += b
  }
  return a
}
