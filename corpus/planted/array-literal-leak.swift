// Leak: an array literal that has an element that has a counted type.
// at: [1.0]
// fault: array-literal-leak
// trigger: an array literal; has an element that has a counted type
// workaround: build the array with `append`
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [[Double]] {
  return [x]
}
