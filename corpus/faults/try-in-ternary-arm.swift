// A throwing call is an arm of a ternary inside a `do`; the compiler crashes as it makes the pullback.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is active; calls a throwing function; is an arm of a ternary
import _Differentiation

struct Oops: Error {}

func g(_ x: Double) throws -> Double {
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  do {
    return try true ? g(x) : 0.0
  } catch {}
  return 0.0
}
