// A `repeat` loop reads an array and has `&&` in its condition; the derivative of an earlier trip is kept.
// at: [1.0]
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a use of `+`; has an argument that starts as a constant; is in a `repeat` loop; is in a loop that holds a branch; is in a loop that holds a counted value
// trigger: a use of `<`; has a constant after a varying argument; is a condition of a `repeat` loop; is in a loop that holds a branch; is in a loop that holds a counted value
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
