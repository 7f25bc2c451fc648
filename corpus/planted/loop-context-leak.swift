// Leak: a use of `*` that is in a function that holds a loop and is in a function that holds an active call.
// at: 1.0
// fault: loop-context-leak
// trigger: a use of `*`; is in a function that holds a loop; is in a function that holds an active call
// workaround: inline the call
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  for _ in 0..<0 {}
  return ({ a in a * a } as @differentiable(reverse) (Double) -> Double)(x)
}
