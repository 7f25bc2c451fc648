// A throwing function is called with a struct and with one of its fields.
// at: S(u: 1.0)
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a field; has a base that is used again; is in a function that holds a throwing call
import _Differentiation

struct Oops: Error {}

struct S: Differentiable {
  var u: Double
}

func g(_ x: Double, _ y: S) throws -> Double {
  return 0.0
}

@differentiable(reverse)
func f(_ x: S) -> Double {
  return try! g(x.u, x)
}
