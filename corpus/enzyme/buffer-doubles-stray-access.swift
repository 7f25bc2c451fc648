// A buffer grows in a loop, beside an unused input.
// storage: array-in-place
// at: 1.0, []
// expect: enzyme:split bad-access (seen on enzyme-ad 0.0.16)
// expect: enzyme:reverse runtime-crash (seen on enzyme-ad 0.0.16)
// expect: swift:Onone runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a write; is changed in place; has a target that starts as a constant; is in a loop that holds a counted value
// workaround: use an array that is stored on the stack
import _Differentiation

@differentiable(reverse)
func f(_ x: Double, _ y: [[Double]]) -> [Double] {
  var a: [Double] = []
  for _ in 0..<2 {
    a.append(x)
  }
  return a
}
