// Leak: an array literal that is constant and is in a branch.
// at: []
// fault: branch-adjoint-leak
// trigger: an array literal; is constant; is in a branch
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [Double] {
  return true ? [0.0] : x
}
