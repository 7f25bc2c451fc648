// Runtime crash: a parameter that has a small tangent.
// at: S(u: 1, v: 1.0, w: true, u4: 1, u5: 1)
// fault: by-address-mismatch
// trigger: a parameter; has a small tangent
import _Differentiation

struct S: Differentiable {
  var u: Int
  var v: Double
  var w: Bool
  var u4: Int
  var u5: Int
}

@differentiable(reverse)
func f(_ x: S) -> S {
  return x
}
