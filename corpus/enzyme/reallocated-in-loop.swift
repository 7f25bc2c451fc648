// Each trip allocates a new array from the old one, and frees the old.
// storage: array-reallocated
// at: 1.0
// expect: enzyme:split compiler-crash (seen on enzyme-ad 0.0.16)
// expect: enzyme:reverse wrong-value (seen on enzyme-ad 0.0.16)
// trigger: a statement; has a target that is a variable; has a target that has a counted type; is in a loop that holds a counted value
// workaround: use an array that is stored on the stack
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> [Double] {
  var a = [x]
  for _ in 0..<2 {
    a = [a[0]]
  }
  return a
}
