// at: 1.0
// fault: trivial-trace-enum
import _Differentiation

func g(_ x: Double) -> Double {
  return x * x
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  for _ in 0..<0 {}
  if false {
    return 0.0
  }
  return g(x)
}
