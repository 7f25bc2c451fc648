// An array field of a new class instance is read in a loop.
// at: []
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a field; is active; is an array; has a base that is an instance of a class; is in a loop
// workaround: make the class a struct
import _Differentiation

final class S: Differentiable {
  var u: [Double]

  @differentiable(reverse) init(u: [Double]) { self.u = u }
}

@differentiable(reverse)
func f(_ x: [Double]) -> Double {
  var a = 0.0
  for _ in 0..<0 {
    a = S(u: x).u[0]
  }
  return 0.0 + a
}
