// Leak: a call of a function value.
// at: 1.0
// fault: convention-bitcast
// trigger: a call of a function value
// workaround: inline the call
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return ({ a in 0.0 } as @differentiable(reverse) (Double) -> Double)(x)
}
