// Literal forms, and the types that Swift infers for them.
// entry: f
// at: 1.5, -0.5
import _Differentiation
#if canImport(Glibc)
  import Glibc
#elseif canImport(Darwin)
  import Darwin.C
#endif
typealias Real = Double
let gravity = 9.81, half: Float = 1 / 2
private let twice = 2 * gravity

func pick(_ v: Int) -> Double { 1 }
func pick(_ v: Double) -> Double { 10 }
func pick(single v: Float) -> Double { 100 }
func same<T>(_ v: T) -> T { v }

func f(_ x: Real, _ y: Real) -> Real {
  var sum = 1_000 + 0x1F + 0b11 + 0o17 + 007 + 1e2 + 2.5E-1 + 0x1.8p1
  sum += Double(7 / 2) + 7 / 2 + Double(-7 % 3) + Double(Int(-2.7))
  sum += Double(Float(0.1)) * 1e6 + Double(Float.pi) * 1e3 + .pi / 2 + Double(half) * twice
  sum += pick(1 / 2) + pick(1 / 2.0) + pick(single: 3) + sin(1 / 2) + 2.squareRoot()
  let small: Float = same(1 / 4) + 0.5, whole = 3 as Double
  let mixed = [1, 2.5, x], pair: (Double, Int) = (1 / 2, 1 / 2)
  sum += Double(small) + whole / 2 + mixed[0] / 2 + pair.0 + Double(pair.1)
  sum += (1 / 2 < 0.3 ? 1 : 2) + (x > .zero ? -1 : +1) - -x + (-2) * -y
  sum += max(x, y, 2) + Double(min(3, 2)) + abs(y) + y.magnitude + x.addingProduct(2, y) + Swift.abs(y)
  return sum + x.squareRoot() + pow(x, 2) + Double.maximum(x, 1) + M_PI
}
