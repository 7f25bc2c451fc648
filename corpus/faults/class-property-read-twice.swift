// A property of a class instance is read twice; the gradient is 3 and not 2.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a field; has a base that is used again; has a base that is an instance of a class
// workaround: make the class a struct
import _Differentiation

final class S: Differentiable {
  var u: Double

  @differentiable(reverse) init(u: Double) { self.u = u }
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  let a = S(u: x)
  return a.u + a.u
}
