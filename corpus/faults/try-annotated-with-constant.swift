// An annotated throwing function gets a constant argument; its derivative is called as if it could not throw.
// at: 1.0
// expect: swift:O-verify compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:Onone-verify compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is active; calls a throwing function; calls an annotated function; mixes constant and varying arguments
// workaround: add or remove the callee's `@differentiable`
import _Differentiation

struct Oops: Error {}

@differentiable(reverse)
func g(_ x: Double, _ y: Double) throws -> Double {
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return try! g(0.0, x)
}
