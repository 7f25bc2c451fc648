// at: 1.0
// fault: convention-bitcast
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return ({ a in 0.0 } as @differentiable(reverse) (Double) -> Double)(x)
}
