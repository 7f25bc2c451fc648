// A throwing function that does not throw takes a temporary array; an object leaks.
// at: 1.0
// expect: swift:Onone leak (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; saves values for the pullback; calls a throwing function
import _Differentiation

struct Oops: Error {}

func g(_ x: [Double]) throws -> Double {
  return x[0]
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return try! g([x])
}
