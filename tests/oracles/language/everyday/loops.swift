// Every sequence that a for loop can run over.
// entry: f
// at: 1.5, -0.5
import _Differentiation
func firstAbove(_ limit: Double) -> Double {
  var v = 1.0
  while true {
    v *= 1.5
    if v > limit { return v }
  }
}

func f(_ x: Double, _ y: Double) -> Double {
  var s = 0.0
  var weights = [0.5, 1.5, 2.5]
  var n = 4
  let two = 2, down = -3
  for i in (1..<n).reversed() { s = s * 0.5 + Double(i); n += 1 }
  for i in (2...4).reversed() where i != 3 { s = s * 0.5 + Double(i) }
  for w in weights { s = s * 0.5 + w * x; weights.append(w) }
  for w in weights.reversed() { s = s * 0.5 + w }
  for (i, w) in weights.enumerated().reversed() { s = s * 0.9 + Double(i) * w }
  for i in weights.indices.reversed() { s = s * 0.9 + weights[i] }
  for i in withoutDerivative(at: weights.indices) { s = s * 0.9 + weights[i] }
  for i in stride(from: 9, to: 0, by: -2) { s = s * 0.9 + Double(i) }
  for i in stride(from: 0, through: 7, by: 3).reversed() { s = s * 0.9 + Double(i) }
  for i in stride(from: 1, to: 7, by: two) { s = s * 0.9 + Double(i) }
  for i in stride(from: 1, through: 7, by: two) { s = s * 0.9 + Double(i) }
  for i in stride(from: 7, to: -2, by: down) { s = s * 0.9 + Double(i) }
  for i in stride(from: 1, through: 0, by: two) { s = s * 0.9 + Double(i) }
  for (p, q) in [(1.0, 2.0), (3.0, 4.0)] { s += p / q }
  var flag = false
  outer: for i in 0 ..< n - 1 {
    for j in 0...i {
      if j.isMultiple(of: 2) { continue }
      guard i < 5 else { break outer }
      if j == 3 { continue outer }
      flag.toggle()
      s += flag ? y : x
    }
  }
  return s + firstAbove(x)
}
