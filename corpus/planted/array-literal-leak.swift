// at: [1.0]
// fault: array-literal-leak
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [[Double]] {
  return [x]
}
