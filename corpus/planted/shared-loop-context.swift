// Runtime crash: a direct call that is active, calls a function that holds a loop and is in a loop that holds an active call.
// at: 1.0
// fault: shared-loop-context
// trigger: a direct call; is active; calls a function that holds a loop; is in a loop that holds an active call
// workaround: inline the call
import _Differentiation

func g(_ x: Double) -> Double {
  for _ in 0..<0 {}
  return 0.0
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  for _ in 0..<1 {
    a = g(x)
  }
  return a
}
