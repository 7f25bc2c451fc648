// An active tuple is wrapped in an Optional and unwrapped. It is outside our subset, so it has no trigger.
// at: 1.5, 0.7
// expect: swift:Onone compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
import _Differentiation
@differentiable(reverse)
func f(_ x: Double, _ y: Double) -> Double {
  let o: (Double, Double)? = (x, y)
  if let t = o { return t.0 * t.1 }
  return y
}
