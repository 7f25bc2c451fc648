// A closure gets a constant and an active argument and returns the constant; the gradient is 1.
// at: 1.0
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a call of a function value; has a constant before a varying argument
// workaround: inline the call
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return ({ a, b in a } as @differentiable(reverse) (Double, Double) -> Double)(0.0, x)
}
