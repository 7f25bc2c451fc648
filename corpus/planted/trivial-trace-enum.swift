// Use after free: a statement that has an operand that leaves a heap object for the pullback, is in a function that holds a loop and is in a function that holds an early exit.
// at: 1.0
// fault: trivial-trace-enum
// trigger: a statement; has an operand that leaves a heap object for the pullback; is in a function that holds a loop; is in a function that holds an early exit
// workaround: inline the call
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
