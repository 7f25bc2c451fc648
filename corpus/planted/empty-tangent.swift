// Runtime crash: a concatenation.
// at: [1.0]
// fault: empty-tangent
// trigger: a concatenation
// workaround: build the array with `append`
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [Double] {
  return x + x
}
