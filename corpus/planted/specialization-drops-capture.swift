// Use after free: a direct call that has a floating-point type and has an argument that leaves a heap object for the pullback.
// at: 1.0
// fault: specialization-drops-capture
// trigger: a direct call; has a floating-point type; has an argument that leaves a heap object for the pullback
// workaround: inline the call
import _Differentiation

func g(_ x: Double) -> Double {
  for _ in 0..<0 {}
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return g(g(x))
}
