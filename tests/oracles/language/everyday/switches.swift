// Switches, and `if` as a value.
// entry: f
// at: 1.5, -0.5
import _Differentiation

func weight(_ n: Int) -> Double {
  switch n % 4 {
  case 0, -1: 0.5
  case 1: 2
  default: 3
  }
}

func f(_ x: Double, _ y: Double) -> Double {
  var total = if x > y { x } else { y }
  trips: for i in 0..<6 {
    switch i {
    case 0: continue
    case 2: break
    case 5: break trips
    default:
      total += weight(i) * y
    }
    let part: Double? = i > 2 ? x : nil
    switch part {
    case .none: total *= x
    case .some(let value): total -= value
    }
    switch total > 0 { case true: total += 1; case false: total -= 0.25 }
  }
  return total
}
