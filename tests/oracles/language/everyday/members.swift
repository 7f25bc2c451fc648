// Classes, computed properties, subscripts, observers and initializers.
// entry: f
// at: 1.5, -0.5
import _Differentiation
@propertyWrapper struct Wrapped<Value> { var wrappedValue: Value }
extension Wrapped: Differentiable where Value: Differentiable {}

final class Cell<T: Differentiable>: Differentiable {
  var value: T
  @noDerivative var uses: Int
  @differentiable(reverse) init(_ value: T, uses: Int) { self.value = value; self.uses = uses }
  var current: T { value }
}

struct Segment: Differentiable {
  var start: Double { didSet {} }
  @Wrapped var end: Double
  var length: Double {
    get { end - start }
    set { end = start + newValue }
  }
  var middle: Double { start + length / 2 }
  subscript(share: Double, scaled scale: Double) -> Double { (start + share * length) * scale }
  subscript(i: Int) -> Double {
    get { i == 0 ? start : end }
    set(new) { if i == 0 { start = new } else { end = new } }
  }
}

struct History: Differentiable {
  var last: Double
  var now: Double { didSet { last = oldValue } }
}

func f(_ x: Double, _ y: Double) -> Double {
  var s = Segment(start: y, end: x)
  s.length = 3
  s[0] = s[1] * y
  s.end *= x
  var history = [History(last: 0, now: x)]
  history[0].now *= y
  s.start += history[0].last * history[0].now
  let cell = Cell(x, uses: 1)
  cell.value += s.middle
  return cell.value + Cell(y, uses: 0).current * s[0.25, scaled: x]
}
