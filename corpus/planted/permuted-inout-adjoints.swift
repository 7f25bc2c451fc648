// at: S(u: 1.0), 1.0
// fault: permuted-inout-adjoints
import _Differentiation

struct S: Differentiable {
  var u: Double
}

func g(_ x: inout S, _ y: Double, _ z: Double) {
  x.u = y
}

@differentiable(reverse)
func f(_ x: S, _ y: Double) -> S {
  var a = x
  g(&a, a.u, y)
  return a
}
