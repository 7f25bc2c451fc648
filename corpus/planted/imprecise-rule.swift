// Wrong gradient: a use of `sin` that is active.
// at: 1.0
// fault: imprecise-rule
// trigger: a use of `sin`; is active
import _Differentiation
#if canImport(Glibc)
import Glibc
#else
import Foundation
#endif

@differentiable(reverse)
func f(_ x: Double) -> Double {
  return sin(x)
}
