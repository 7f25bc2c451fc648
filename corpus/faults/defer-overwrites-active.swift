// A `defer` overwrites an active variable with a constant; the old derivative survives.
// at: 1.0
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a value; is active; is in a `defer`
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = x
  if true {
    defer {
      a = 0.0
    }
  }
  return a
}
