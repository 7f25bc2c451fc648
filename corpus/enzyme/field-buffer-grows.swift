// A buffer in a field grows once.
// storage: array-in-place
// at: S(u: [1.0], v: 1), 1.0, 1.0
// expect: enzyme:reverse bad-access (seen on enzyme-ad 0.0.16)
// expect: enzyme:split bad-access (seen on enzyme-ad 0.0.16)
// expect: swift:Onone runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a `return`; has an operand that has a constant field; has an operand that is changed in place
// workaround: use an array that is stored on the stack
import _Differentiation

struct S: Differentiable {
  var u: [Float]
  var v: Int
}

@differentiable(reverse)
func f(_ x: S, _ y: Float, _ z: Float) -> S {
  var a = x
  a.u.append(a.u[0] + z + y)
  return a
}
