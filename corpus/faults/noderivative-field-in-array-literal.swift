// An array literal holds a `@noDerivative` field of a local variable beside an active value; the compiler crashes.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a field; has a base that has a constant field; has a base that is a local `var`; is an element of an array literal; is in a function that holds a counted value
// workaround: build the array with `append`
import _Differentiation

struct S: Differentiable {
  @noDerivative var u: Double
}

@differentiable(reverse)
func f(_ x: Double) -> [Double] {
  var a = S(u: 0.0)
  return [a.u, x]
}
