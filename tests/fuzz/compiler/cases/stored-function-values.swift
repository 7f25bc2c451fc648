// Function values in a generic struct, in an array, and returned from generic code.
import _Differentiation
import Glibc
struct Holder<T: Differentiable>: Differentiable {
  var v: T
  @noDerivative var f: @differentiable(reverse) (T) -> T
  @differentiable(reverse) func run() -> T { f(f(v)) }
}
func make(_ k: Double) -> @differentiable(reverse) (Double) -> Double { { t in sin(t) * k } }
func twice<T: Differentiable>(_ f: @escaping @differentiable(reverse) (T) -> T) -> @differentiable(reverse) (T) -> T { { f(f($0)) } }
func id<T: Differentiable>(_ x: T) -> T { x }
@differentiable(reverse)
func f(_ x: Double) -> Double {
  var h = Holder(v: x, f: make(2.0))
  let a = h.run()
  h.f = id
  h.v = a
  let fs: [@differentiable(reverse) (Double) -> Double] = [make(1.0), twice(make(0.5))]
  var s = h.f(h.run())
  for i in 0..<2 { s += fs[i](x) }
  return s
}
