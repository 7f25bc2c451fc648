// at: 1.0
// fault: promote-escaping-alloc
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> [Double] {
  return [0.0]
}
