// A throwing function is called with a struct whose tangent is empty.
// at: S(u: true)
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; calls a throwing function; has an argument that has a constant field
import _Differentiation

struct Oops: Error {}

struct S: Differentiable {
  var u: Bool
}

func g(_ x: S) throws -> Double {
  return 0.0
}

@differentiable(reverse)
func f(_ x: S) -> Double {
  return try! g(x)
}
