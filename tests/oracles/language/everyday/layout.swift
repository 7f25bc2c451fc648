// Line breaks, spacing, comments and names.
// entry: f
// at: 1.5, -0.5
import _Differentiation
/* a /* nested */ comment
// at: not a header
*/
@inline(never) public
func step(for value: Double, in `default`: Double = 2, by: Double = 3,) -> Double {
  return
    value * `default`
    + by
}

func f(_ x: Double,
       _ y: Double) -> Double
{
  var a, b: Double; a = x*y; b = x/*gap*/+/*gap*/y
  let `repeat` = a -
    b, θ = 0.5
  let N = 3, prefix = 2
  if N<4&&prefix>1 { a += 1 }
  else if a > b { a += 2 }
  else { a += 3 }
  repeat {
    a += 1
  }
  while a < 4
  let x = x * 2
  if x > 0, y < 0 {
    let x = x + 1
    b += x
      .squareRoot()
  }
  (a, b) = (b, a + b)
  let nested = ((1.0, 2.0), x)
  let ((p, _), q) = nested
  let sign = if y > 0 { 1.0 } else if y == 0 { 0.0 } else { -1.0 }
  return a + b * `repeat` + θ + x + p * q + nested.0.1 + sign
    + step(for: y) + step(for: x, by: 1) + step(for: x, in: 5)
}
