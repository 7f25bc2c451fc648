// A callee overwrites its `inout` argument with a constant and returns another; the old derivative survives.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: an assignment; depends on an input; has a floating-point type; is in a function with an `inout` parameter
// workaround: inline the call
import _Differentiation

func g(_ x: inout Double) -> Double {
  x = 0.0
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> (Double, Double) {
  var a = x
  return (g(&a), a)
}
