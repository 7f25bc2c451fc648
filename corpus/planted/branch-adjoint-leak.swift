// at: []
// fault: branch-adjoint-leak
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [Double] {
  return true ? [0.0] : x
}
