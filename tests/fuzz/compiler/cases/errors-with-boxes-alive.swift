// Boxes and pullbacks are alive where an error leaves a loop, a `defer` and a `try?`.
// at: 0.5, 2.0
// at: 1.5, -0.5
// at: -1.0, 0.25
import _Differentiation

struct Negative: Error {}

func positive(_ v: Tracked<Double>) -> Tracked<Double>? {
  return v.value > 0 ? v * v : nil
}

func forced<T: Differentiable>(_ v: T?) -> T {
  return v!
}

func grow(_ total: inout Tracked<Double>, _ by: Tracked<Double>) throws -> Tracked<Double> {
  defer { total += by }
  let before = total * by
  guard let square = positive(by) else { throw Negative() }
  return before + forced(square)
}

@differentiable(reverse)
func f(_ x: Double, _ y: Double) -> Double {
  var total = Tracked(x)
  var last: Tracked<Double>? = nil
  do {
    for _ in 0..<2 {
      last = try grow(&total, Tracked(x))
      last = try grow(&total, Tracked(y))
    }
  } catch {
    total *= Tracked(y)
  }
  let again = try? grow(&total, Tracked(y))
  return (total + (last ?? total) * (again ?? Tracked(x))).value
}
