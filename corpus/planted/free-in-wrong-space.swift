// Bad access: a loop.
// at: 1.0
// fault: free-in-wrong-space
// trigger: a loop
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  for _ in 0..<0 {}
  return 0.0
}
