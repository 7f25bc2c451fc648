// In forward mode, a struct is made from an active value and an Int.
// at: 1.0
// expect: swift:forward compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a struct's initializer; mixes constant and varying arguments
import _Differentiation

struct S: Differentiable {
  var u: Double
  var v: Int
}

@differentiable(reverse)
func f(_ x: Double) -> S {
  return S(u: x, v: 0)
}
