// `differentiableReduce` is called; after SILCombine the verifier finds a use outside a lifetime.
// at: 1.0
// expect: swift:O-verify compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a `differentiableReduce`
// workaround: write the array function as a loop
import _Differentiation

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return [Double]().differentiableReduce(0.0, ({ a, b in 0.0 } as @differentiable(reverse) (Double, Double) -> Double))
}
