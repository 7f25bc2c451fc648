// Function values and closures.
// entry: f
// at: 1.5, -0.5
import _Differentiation
typealias Curve = @differentiable(reverse) (Double) -> Double

func twice(_ x: Double, using g: Curve) -> Double { g(g(x)) }
func apply<T: Differentiable, U: Differentiable>(_ v: T, _ g: @differentiable(reverse) (T) -> U) -> U { g(v) }
func square(_ v: Double) -> Double { v * v }
func identity<T: Differentiable>(_ v: T) -> T { v }
func scaler(_ k: Double) -> Curve { { $0 * k } }
func either(_ first: Bool, _ a: @escaping Curve, _ b: @escaping Curve) -> Curve { first ? a : b }
struct Layer { var curve: Curve }

func f(_ x: Double, _ y: Double) -> Double {
  let k = 3.0
  let typed = { (t: Double) -> Double in t + k }
  let open = { (t: Double) in t * 2 }
  let both: @differentiable(reverse) (Double, Double) -> Double = { $0 - $1 }
  let long: Curve = { x in
    var s = x
    for _ in 0..<2 { s *= x }
    if s < 0 { return -s }
    return s
  }
  var sum = twice(x) { $0 * k } + twice(y, using: square) + twice(y, using: identity)
  sum += Double(apply(x) { Float($0) }) + apply(2.0, { t in t / 4 })
  sum += typed(x) + open(y) + both(x, y) + long(y) + scaler(2)(x) + either(x > y, square, long)(x)
  return sum + Layer(curve: { _ in k }).curve(x)
}
