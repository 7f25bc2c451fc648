// A buffer grows by copy and free in a loop.
// storage: array-in-place
// at: 1.0
// expect: enzyme:split wrong-gradient (seen on enzyme-ad 0.0.16)
// expect: enzyme:reverse timeout (seen on enzyme-ad 0.0.16)
// expect: swift:Onone runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O runtime-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a write; is changed in place; has a target that starts as a constant; is in a loop that holds a counted value
// trigger: a statement; is changed in place; has an operand that is used again; is in a function that holds a loop
// workaround: use an array that is stored on the stack
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> [Double] {
  var a: [Double] = []
  for _ in 0..<2 {
    a.append(x)
  }
  return a
}
