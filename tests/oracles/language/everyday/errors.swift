// at: 1.5, -0.5
import _Differentiation

struct Negative: Error {}

func root(_ v: Double) throws(Negative) -> Double {
  if v < 0 { throw Negative() }
  return v.squareRoot()
}

// What it has written by the time that it throws stays written, and so does what it defers.
func spend(_ purse: inout Double, _ price: Double) throws {
  defer { purse *= 2 }
  purse -= 1
  purse += try root(price)
}

// entry: f
func f(_ x: Double, _ y: Double) -> Double {
  var total = try! root(x)
  var calls = 0.0
  func note(by amount: Double) -> Double {
    calls += amount
    return calls * y
  }
  defer { total = note(by: 1000) }
  for price in [x, y, 4] {
    defer { total += note(by: 1) }
    do {
      try spend(&total, price)
      if price > 2 { continue }
      try total *= root(total)
    } catch {
      total -= calls + note(by: 10)
    }
  }
  return total + ((try? root(y)) ?? 5) + calls
}
