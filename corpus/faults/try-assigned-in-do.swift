// The result of a throwing call is assigned to an outer variable inside a `do`.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is not returned at once; is in a `do`
// workaround: return the value in place of assigning it
import _Differentiation

struct Oops: Error {}

func g(_ x: Double) throws -> Double {
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  do {
    a = try g(x)
  } catch {}
  return a
}
