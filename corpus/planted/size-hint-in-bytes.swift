// at: [1.0]
// fault: size-hint-in-bytes
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [Double] {
  return x + x
}
