// A function writes to an `inout` parameter and then throws; the derivative of that write is lost.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: an assignment; has an operand that depends on an input; is in a function that holds a `throw`; is in a function with an `inout` parameter
// workaround: inline the call
import _Differentiation

struct Oops: Error {}

func g(_ a: inout Double, _ y: Double) throws {
  a = y
  if 0.0 < 1.0 {
    throw Oops()
  }
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  do {
    try g(&a, x)
  } catch {}
  return a
}
