// A function throws from inside a loop; the loop's context is never released.
// at: 1.0
// expect: swift:Onone leak (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O leak (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; calls a function that holds a loop; calls a function that holds a `throw`
// workaround: inline the call
import _Differentiation

struct Oops: Error {}

func g(_ x: inout Double) throws {
  for _ in 0..<1 {
    if 0 < 1 {
      throw Oops()
    }
  }
}

@differentiable(reverse)
func f(_ x: Double) -> Double {
  var a = 0.0
  do {
    try g(&a)
  } catch {}
  a = x
  return a
}
