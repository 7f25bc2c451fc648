// Wrong gradient: a direct call that passes its first argument `inout`, has an argument that is a field and has over two arguments.
// at: S(u: 1.0), 1.0
// fault: permuted-inout-adjoints
// trigger: a direct call; passes its first argument `inout`; has an argument that is a field; has over two arguments
// workaround: reverse the callee's parameters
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
