// A function with a loop calls a throwing closure; the optimizer finds a value that is never destroyed.
// at: 1.0
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a variable; throws; is in a function that holds a loop
import _Differentiation

struct Oops: Error {}

func g(_ x: @differentiable(reverse) (Double) throws -> Double, _ y: Double) throws -> Double {
  for _ in 0..<0 {}
  return try x(0.0)
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return try! g({ a in 0.0 }, x)
}
