// A nested function captures an active tuple.
// at: 1.0
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a value; depends on an input; is a tuple; is captured
// workaround: inline the call
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  let a = (0.0, x)
  func b(_ c: Double) -> Double {
    return a.0
  }
  return b(0.0)
}
