// at: 1.0
// fault: inactive-accumulator
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  for _ in 0..<1 {
    a = x
  }
  return a
}
