// An annotated generic function gets an active `inout` argument and a constant of its type parameter.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is active; has a floating-point type; calls a generic function; calls an annotated function; passes an `inout`
// workaround: add or remove the callee's `@differentiable`
import _Differentiation

@differentiable(reverse)
func g<T: Differentiable>(_ x: inout Double, _ y: T) -> Double {
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = x
  _ = g(&a, 0.0)
  return a
}
