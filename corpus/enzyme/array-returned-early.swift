// A callee returns an array early or after a loop, in one arm of a branch.
// storage: array-stack
// at: 1.0, true, true
// expect: enzyme:split compiler-crash (seen on enzyme-ad 0.0.16)
// trigger: a direct call; is stored on the stack; saves values for the pullback; calls a function that holds a loop; calls a function that holds an early exit; calls a function that holds a counted value; is in an `if`
// workaround: use an array that is changed in place
import _Differentiation

func g(_ x: Bool, _ y: Double) -> [Double] {
  if x {
    return [0.0, 0.0]
  }
  for _ in 0..<1 {}
  return [0.0, 0.0, y]
}

@differentiable(reverse)
func f(_ x: Double, _ y: Bool, _ z: Bool) -> [Double] {
  var a: [Double] = []
  if y {
    a = [g(z, x)[1]]
  }
  return a
}
