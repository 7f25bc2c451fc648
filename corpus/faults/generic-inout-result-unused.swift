// An annotated generic function has an `inout` array and a result that goes unused; the gradient is wrong.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a value; is active; calls a generic function; calls an annotated function; passes an `inout`; calls a function that holds a counted value
// workaround: add or remove the callee's `@differentiable`
import _Differentiation

@differentiable(reverse)
func g<T: Differentiable>(_ x: T, _ y: inout [T]) -> [T] {
  return [x]
}

@differentiable(reverse)
func f(_ x: Double) -> [Double] {
  var a: [Double] = []
  _ = g(x, &a)
  return a
}
