// at: [1.0]
// fault: empty-tangent
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [Double] {
  return x + x
}
