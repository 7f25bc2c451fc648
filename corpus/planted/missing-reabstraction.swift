// Wrong gradient: a call of a function value that has a type parameter as its type.
// at: 1.0
// fault: missing-reabstraction
// trigger: a call of a function value; has a type parameter as its type
// workaround: call a concrete copy of the generic function
import _Differentiation

func g<T: Differentiable>(_ x: @differentiable(reverse) (T) -> T, _ y: T) -> T {
  return x(y)
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return g({ a in 0.0 }, x)
}
