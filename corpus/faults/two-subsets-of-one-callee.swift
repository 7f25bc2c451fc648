// One unannotated function is called with each of its two arguments active in turn; the gradient is zero.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is a tuple; calls a function that is called again with other arguments varying
// trigger: a direct call; has a floating-point type; passes an `inout`; calls a function that is called again with other arguments varying
// workaround: add or remove the callee's `@differentiable`
import _Differentiation

func g(_ x: Double, _ y: Double) -> (Double, Double) {
  return (x, y)
}

@differentiable(reverse)
func f(_ x: Double) -> (Double, Double) {
  return g(0.0, g(x, 0.0).0)
}
