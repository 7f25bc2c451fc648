// In forward mode, a struct is made from an element of a tuple and another active value.
// at: (1.0, 1.0), 1.0
// expect: swift:forward compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a struct's initializer; has an argument that is a tuple's element; has several varying arguments
import _Differentiation

struct S: Differentiable {
  var u: Double
  var v: Double
}

@differentiable(reverse)
func f(_ x: (Double, Double), _ y: Double) -> S {
  return S(u: x.0, v: y)
}
