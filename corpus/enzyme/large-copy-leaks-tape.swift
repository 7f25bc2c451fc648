// A large array on the stack is copied without its derivative; the reverse pass leaves a block.
// storage: array-stack
// at: []
// expect: enzyme:split leak (seen on enzyme-ad 0.0.16)
// trigger: a use of `withoutDerivative`; has counted elements; is stored on the stack
// workaround: use an array that is changed in place
import _Differentiation

struct S: Differentiable {
  var u: Int
  var v: Double
  var w: [Double]
}

struct S2: Differentiable {
  var u: S
  var v: Int
}

@differentiable(reverse)
func f(_ x: [S2]) -> [S2] {
  _ = withoutDerivative(at: x)
  return x
}
