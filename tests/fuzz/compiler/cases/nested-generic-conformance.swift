// A generic struct that conforms through its parameters, recursion, and values of a type parameter swapped in a loop.
import _Differentiation
import Glibc
protocol R: Differentiable {
  @differentiable(reverse) static func * (a: Self, b: Self) -> Self
  @differentiable(reverse) mutating func bump(_ by: Double)
}
extension Double: R { @differentiable(reverse) mutating func bump(_ by: Double) { self += by } }
struct P<A: R, B: R>: R {
  var a: A
  var b: B
  let k: Double
  @differentiable(reverse) static func * (l: P, r: P) -> P { P(a: l.a * r.a, b: l.b * r.b, k: l.k) }
  @differentiable(reverse) mutating func bump(_ by: Double) { a.bump(by); b.bump(by * k) }
}
func pw<T: R>(_ x: T, _ n: Int, _ d: Double) -> T { if n == 0 { return x }; var y = pw(x, n - 1, d) * x; y.bump(d); return y }
func swp<A: Differentiable, B: Differentiable>(_ a: A, _ b: B, _ n: Int) -> (A, A, [B]) {
  var p = a; var q = a; var l = [b]
  for _ in 0..<n { let t = p; p = q; q = t; l.append(l[0]) }
  return (p, q, l)
}
@differentiable(reverse)
func f(_ x: Double, _ y: Double) -> Double {
  let p = pw(P(a: P(a: x, b: y, k: 2), b: x * y, k: 0.5), 2, y)
  let (u, v, w) = swp(p, [x, y], 3)
  return u.a.a + v.b * w[2][1] + p.a.b
}
