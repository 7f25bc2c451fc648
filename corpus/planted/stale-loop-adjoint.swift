// Wrong gradient: a value that has an argument that is used again and is in a `repeat` loop.
// at: -1.0
// fault: stale-loop-adjoint
// trigger: a value; has an argument that is used again; is in a `repeat` loop
// workaround: write the `repeat` loop with `while`
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = x
  repeat {
    a += 1.0
  } while a < 1.0
  return a
}
