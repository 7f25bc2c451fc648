// at: -1.0
// fault: stale-loop-adjoint
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = x
  repeat {
    a += 1.0
  } while a < 1.0
  return a
}
