// A `repeat` loop reads an array and has `&&` in its condition; the derivative of an earlier trip is kept.
// at: [1.0]
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a `repeat` loop; holds a counted value; holds a branch or loop
// workaround: write the `repeat` loop with `while`
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> Double {
  var a = 0
  var b = 0.0
  repeat {
    a = 1 + a
    b = x[0]
  } while a < 2 && true
  return b
}
