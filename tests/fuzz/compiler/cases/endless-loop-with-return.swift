// A loop that only a return leaves, with dead code after a jump.
import _Differentiation
import Glibc
@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = x * x + 0.1
  while true {
    a = a * 1.5
    if a > 10 { return a * x }
    continue
    a = 3
  }
}
