// A `while let` unwraps an active Optional that its body then sets to nil; the gradient is wrong.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a `while` loop; has a condition that is active
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  var b = Optional.some(x)
  while let c = b {
    a = c
    b = nil
  }
  return a
}
