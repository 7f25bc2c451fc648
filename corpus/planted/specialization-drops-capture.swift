// at: 1.0
// fault: specialization-drops-capture
import _Differentiation

func g(_ x: Double) -> Double {
  for _ in 0..<0 {}
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return g(g(x))
}
