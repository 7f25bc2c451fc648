// In forward mode, a variable starts as a copy of a constant one and is then given an active value.
// at: 1.0
// expect: swift:forward compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: an assignment; is active; has a target that starts as a constant
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  var b = a
  b = x
  return b
}
