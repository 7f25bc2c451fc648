// Two generic functions use the same operator under unrelated protocols, each with one constant argument.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; calls a generic function; calls an unannotated function; has a constant after a varying argument; is an argument of a use of `+`; is in a function that holds several active calls
// workaround: call a concrete copy of the generic function
import _Differentiation

protocol P: Differentiable {
  @differentiable(reverse) static func + (x: Self, y: Self) -> Self
}

protocol Q: Differentiable {
  @differentiable(reverse) static func + (x: Self, y: Self) -> Self
}

extension Double: P, Q {}

func h<T: P>(_ x: T, _ y: T) -> T {
  return x + y
}

func g<T: Q>(_ x: T, _ y: T) -> T {
  return x + y
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return g(x, 0.0) + h(x, 0.0)
}
