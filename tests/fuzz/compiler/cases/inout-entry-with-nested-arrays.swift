// An entry with an inout struct, two of whose fields are passed on as inout.
// at: S(a: [[0.5]], t: Tracked(1.5), n: [1]), 0.25, true
// at: S(a: [], t: Tracked(-0.5), n: []), 1.5, false
import _Differentiation
import Glibc
struct S: Differentiable { var a: [[Double]]; var t: Tracked<Float>; @noDerivative var n: [Int] }
func push(_ a: inout [[Double]], _ t: inout Tracked<Float>, _ v: Double) { a.append([v, v * v]); t = t * Tracked(Float(v)) }
@differentiable(reverse)
func f(_ s: inout S, _ x: Double, _ b: Bool) -> Double {
  for i in 0..<3 { push(&s.a, &s.t, x + Double(i)); s.n.append(i) }
  return b ? s.a[1][0] : x
}
