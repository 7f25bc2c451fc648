// at: 1.5, -0.5
import _Differentiation

struct Pair: Differentiable {
  var left: Double
  var right: Double?
}

func positive(_ v: Double) -> Double? {
  guard v > 0 else { return nil }
  return v
}

func first<T: Differentiable>(_ a: T?, or b: T) -> T {
  if let a { return a }
  return b
}

func halve(_ v: inout Double?) {
  guard let old = v else { return }
  v = old > 0.4 ? old / 2 : nil
}

// Swift would rather wrap two values than bend one literal.
func pick(_ a: Double?, _ b: Double?, _ c: Int) -> Double { 0 }
func pick(_ a: Double, _ b: Double, _ c: Double) -> Double { 1000 }

func twin(_ v: Double) -> Double? { 1000 }
func twin(_ v: Double) -> Double { 0 }

// entry: f
func f(_ x: Double, _ y: Double) -> Double {
  var total = (positive(x) ?? 10) + (positive(y) ?? 100)
  let zero: Double = twin(x)
  total += pick(x, y, 1) + zero
  var rest: Double? = x
  while let part = rest {
    total += part
    halve(&rest)
  }
  let pair: Pair? = Pair(left: x, right: y), none = Optional<Pair>.none
  total += (pair?.left ?? 0) * pair!.right! + (none?.left ?? 7)
  var changed: Pair? = Pair(left: y, right: x)
  changed!.right! *= y
  total += changed!.right!
  let listed: [Double?] = [x, nil, .some(2)]
  if listed[1] == nil && nil != listed[2] { total -= listed[2]!*first(listed[1], or: y) }
  if let both = y < 0 ? [x, y] : nil { total += both[1] } else { total = 0 }
  return total + first(positive(y) ?? positive(x) ?? 3.0, or: 1000)
}
