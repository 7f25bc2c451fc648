// Structs, extensions, operators and protocols.
// entry: f
// at: 1.5, -0.5
import _Differentiation
protocol Scalable: Differentiable {
  func scaled(by k: Double) -> Self
  static func + (a: Self, b: Self) -> Self
}
protocol Shape: Scalable { mutating func grow(); static func unit() -> Self }

public struct Vector: Differentiable, Equatable {
  var x, y: Double
  var weight = 2.0
  @noDerivative let id = 7
  static let origin = Vector(x: 0, y: 0)
  static let factor = 3.0
  private func dot(_ other: Self) -> Double { x * other.x + self.y * other.y }
  func norm() -> Double { dot(self).squareRoot() * weight * Self.factor }
  static func + (a: Vector, b: Vector) -> Vector { .init(x: a.x + b.x, y: a.y + b.y) }
  static func * (k: Double, v: Vector) -> Vector { Vector(x: k * v.x, y: k * v.y, weight: factor) }
  static prefix func - (v: Vector) -> Vector { -1 * v }
  static func += (a: inout Vector, b: Vector) { a = a + b }
}
func - (a: Vector, b: Vector) -> Vector { a + -b }

extension Vector: Shape {
  func scaled(by k: Double) -> Vector { k * self }
  mutating func grow() { let x = self.x; self.x = x + 1; y *= x }
  static func unit() -> Vector { Vector(x: 1, y: 1) }
}
extension Double: Scalable {
  func scaled(by k: Double) -> Double { self * k + squareRoot() }
}

struct Pair<T: Differentiable>: Differentiable { var first: T, second: T; var rest: [T] = [] }
struct Cell<T> { var held: T }
extension Cell: Equatable where T: Equatable {}
extension Pair { func swapped() -> Pair { Pair(first: second, second: first) } }

func doubled<T>(_ v: T) -> T where T: Scalable { v.scaled(by: 2) + v }
func grown<T: Shape>(_ v: T) -> T { var copy = v + T.unit(); copy.grow(); return copy }
func polar(_ v: Vector) -> (r: Double, slope: Double) {
  if v.x == 0 { (0, 0) } else { (r: v.norm(), slope: v.y / v.x) }
}

func f(_ x: Double, _ y: Double) -> Double {
  var v = 2 * Vector(x: x, y: y) - .origin
  v += grown(doubled(v))
  var list = [Double](), more = Array<Double>()
  list += [x, 1]; more.append(contentsOf: list + [y])
  let pair = Pair(first: 1, second: x).swapped(), single = Pair<Float>(first: 1 / 4, second: 2)
  let result = polar(v)
  return result.r + result.slope + doubled(x) + more[2] * Double(Cell(held: 2).held) + pair.first + Double(single.first) + Double(v.id + pair.rest.count)
}
