// Wrong gradient: a statement that depends on an input, has an operand that starts as a constant and comes after a loop.
// at: 1.0
// fault: inactive-accumulator
// trigger: a statement; depends on an input; has an operand that starts as a constant; comes after a loop
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  for _ in 0..<1 {
    a = x
  }
  return a
}
