// One unannotated function is called with each of its two arguments active in turn; the gradient is zero.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is a tuple; calls an unannotated function; has a constant after a varying argument; is in a function that holds several active calls
// trigger: a direct call; has a floating-point type; has an argument that is a literal; is an operand of an expression statement; is in a function that holds several active calls
// trigger: a direct call; has a floating-point type; calls an annotated function; passes an `inout`; has an argument that is a literal; is in a function that holds several active calls
// workaround: add or remove the callee's `@differentiable`
import _Differentiation

func g(_ x: Double, _ y: Double) -> (Double, Double) {
  return (x, y)
}

@differentiable(reverse)
func f(_ x: Double) -> (Double, Double) {
  return g(0.0, g(x, 0.0).0)
}
