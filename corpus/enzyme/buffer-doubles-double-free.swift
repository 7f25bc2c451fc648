// One buffer grows in a loop, and another after it.
// storage: array-in-place
// at: 1.0, [[]]
// expect: enzyme:split double-free (seen on enzyme-ad 0.0.16)
// expect: enzyme:reverse runtime-crash (seen on enzyme-ad 0.0.16)
// trigger: a write; is changed in place; has a target that starts as a constant; is in a loop
// workaround: use an array that is stored on the stack
import _Differentiation

@differentiable(reverse)
func f(_ x: Double, _ y: [[Double]]) -> Double {
  var a = 0.0
  var b: [Double] = []
  for _ in 0..<3 {
    b.append(x)
    for _ in 0..<1 {
      a = 1.0
    }
  }
  var c = y[0]
  c.append(0.0)
  c.append(0.0)
  return a + c[0]
}
