// In forward mode, a `@noDerivative` field is initialized from an active value; the compiler emits invalid LLVM IR.
// at: 1.0
// expect: swift:forward compiler-crash (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: a struct's initializer; depends on an input; has a constant field after a differentiable one
import _Differentiation

struct S: Differentiable {
  var u: Double
  @noDerivative var v: Double
}

@differentiable(reverse)
func f(_ x: Double) -> S {
  return S(u: x, v: x)
}
