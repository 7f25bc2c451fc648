// at: 1.0
// fault: missing-reabstraction
import _Differentiation

func g<T: Differentiable>(_ x: @differentiable(reverse) (T) -> T, _ y: T) -> T {
  return x(y)
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return g({ a in 0.0 }, x)
}
