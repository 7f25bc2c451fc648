// A returned tuple holds a constant before an active value; the gradient is zero.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a tuple literal; has a constant before a varying argument
// trigger: a tuple literal; mixes constant and varying arguments; is an operand of a `return`
// workaround: copy the value into a `var` first
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> (Double, Double) {
  return (0.0, x)
}
