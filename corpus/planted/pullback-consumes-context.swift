// at: 1.0
// fault: pullback-consumes-context
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  for _ in 0..<0 {}
  return ({ a in a * a } as @differentiable(reverse) (Double) -> Double)(x)
}
