// A `let` in a loop is not read on a path that leaves the loop; the gradient is wrong.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a declaration; is active; may go unread; declares a `let`; is in a loop that holds an early exit
// trigger: a value; is never read; is used again; is a `let`; is in a loop that holds an early exit
// workaround: declare it with `var`
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  for _ in 0..<1 {
    let b = x
    if 0 < 0 {
      break
    }
    a = b
  }
  return a
}
