// at: 1.0
// fault: imprecise-rule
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
