// A variable starts as a `@noDerivative` field and is then passed `inout` to an active call.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a field; has a base that has a constant field; has a base that is a local `var`; is an operand of a declaration; is in a function that holds an active call
// workaround: inline the call
import _Differentiation

struct S: Differentiable {
  @noDerivative var u: Double
}

func g(_ x: Double, _ y: inout Double) {}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = S(u: 0.0)
  var b = a.u
  g(x, &b)
  return b
}
