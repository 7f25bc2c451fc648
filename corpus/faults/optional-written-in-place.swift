// An active value is assigned through a forced unwrapping; its derivative is lost.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a forced unwrapping; is written
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = Optional.some(0.0)
  a! = x
  return a!
}
