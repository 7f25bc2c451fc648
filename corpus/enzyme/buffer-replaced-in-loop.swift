// Each trip replaces a buffer with one made from it.
// storage: array-in-place
// at: 1.0
// expect: enzyme:reverse wrong-gradient (seen on enzyme-ad 0.0.16)
// expect: enzyme:split wrong-gradient (seen on enzyme-ad 0.0.16)
// trigger: an array's element; is active; has type Float; has a base that is changed in place; runs in a loop
// workaround: use an array that is stored on the stack
import _Differentiation

@differentiable(reverse)
func f(_ x: Float) -> [Float] {
  var a = [0.0, x]
  for _ in 0..<2 {
    a = [0.0, a[0] * x]
  }
  return a
}
