// Vectors, functions of whole arrays, and function types that are plain or throw.
// entry: f
// at: 1.5, -0.5
import _Differentiation
import Foundation
struct Negative: Error {}

func twice(_ body: (Double) -> Double, _ v: Double) -> Double { body(body(v)) }

func checked<E: Error>(_ body: @differentiable(reverse) (Double) throws(E) -> Double, _ v: Double) throws(E) -> Double {
  try body(v) * v
}

@differentiable(reverse, wrt: a)
func scaled(_ a: Double, by b: Double) -> Double { a * b }

func f(_ x: Double, _ y: Double) -> Double {
  var v = SIMD4<Double>(repeating: x)
  v[2] = y
  v = 2 * v * v / (v + 3) - y
  let squares = ([x, y] + Array(repeating: v[2], count: 2)).differentiableMap { $0 * $0 }
  let total = squares.differentiableReduce(0) { $0 * 0.5 + $1 }
  let root = try? checked({ (t: Double) throws(Negative) -> Double in
    if t < 0 { throw Negative() }
    return t
  }, y)
  return scaled(v.sum(), by: y) + total + twice({ $0 + 1 }, 2) + (root ?? 7) + fmod(x, 2 * y) + remainder(x, 4 * y)
}
