// at: 1.0
// fault: shared-loop-context
import _Differentiation

func g(_ x: Double) -> Double {
  for _ in 0..<0 {}
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  for _ in 0..<1 {
    a = g(x)
  }
  return a
}
