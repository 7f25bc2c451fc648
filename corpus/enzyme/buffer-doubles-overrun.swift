// A copy of an input grows in a loop, and is never read.
// storage: array-in-place
// at: [1.0], 1.0
// expect: enzyme:split bad-access (seen on enzyme-ad 0.0.16)
// expect: enzyme:reverse bad-access (seen on enzyme-ad 0.0.16)
// trigger: a write; is active; is changed in place; has an operand that may go unread
// trigger: a statement; is active; may go unread; is changed in place; declares a `var`
// workaround: use an array that is stored on the stack
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double], _ y: Double) -> Double {
  var a = x
  for _ in 0..<2 {
    a.append(y)
  }
  return 0.0
}
