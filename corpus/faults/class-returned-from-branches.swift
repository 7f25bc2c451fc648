// A class instance is returned from either of two branches; its derivative is lost.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is an instance of a class; saves values for the pullback; calls a function that holds an early exit
// workaround: make the class a struct
import _Differentiation

final class S: Differentiable {
  var u: Double

  @differentiable(reverse) init(u: Double) { self.u = u }
}

func g(_ x: S) -> S {
  if true {
    return x
  }
  return x
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return g(S(u: x)).u
}
