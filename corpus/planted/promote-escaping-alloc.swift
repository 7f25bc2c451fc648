// Bad access: an array literal that has an element that is constant.
// at: 1.0
// fault: promote-escaping-alloc
// trigger: an array literal; has an element that is constant
// workaround: build the array with `append`
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> [Double] {
  return [0.0]
}
