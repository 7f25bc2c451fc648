// An annotated function is called twice, and another of its two results is used each time; the gradient is wrong.
// at: [1.0, 1.0]
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a direct call; is active; is a tuple; calls an annotated function; calls a function that is called again; has an argument that has a counted type
// workaround: inline the call
import _Differentiation

@differentiable(reverse)
func g(_ x: [Double]) -> (Double, Double) {
  return (x[0], x[1])
}

@differentiable(reverse)
func f(_ x: [Double]) -> Double {
  return g(x).0 + g(x).1
}
