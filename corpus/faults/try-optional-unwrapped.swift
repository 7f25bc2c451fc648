// The result of `try?` on an active call is unwrapped.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a forced unwrapping; is in a function that holds a throwing call
// trigger: a use of `??`; is in a function that holds a throwing call
import _Differentiation

struct Oops: Error {}

func g(_ x: Double) throws -> Double {
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return (try? g(x))!
}
