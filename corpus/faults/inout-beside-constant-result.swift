// A function changes an `inout` parameter and returns a constant; the gradient is wrong.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a `return`; has an operand that is constant; is in a function with an `inout` parameter
import _Differentiation

@differentiable(reverse)
func f(_ x: inout Double) -> Double {
  x += x
  return 0.0
}
