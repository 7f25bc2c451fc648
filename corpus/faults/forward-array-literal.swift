// In forward mode, an array literal holds an active value.
// at: 1.0
// expect: swift:forward compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: an array literal; depends on an input
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> [Double] {
  return [x]
}
