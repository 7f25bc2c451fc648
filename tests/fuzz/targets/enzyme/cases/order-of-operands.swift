// Each operand that writes changes what its neighbours read, or where they write.
// at: 0.5, [1.5, -2.0, 0.25]
struct Held: Differentiable {
  var live: Double
  @noDerivative var frozen: Double
}
func bump(_ a: inout Double) -> Double { a += 1; return a * 2 }
func next(_ i: inout Int) -> Int { i += 1; return i }
func both(_ a: Double, _ b: inout Double, _ c: Double) -> Double { b *= c; return a - b }

@differentiable(reverse)
func f(_ x: Double, _ v: [Double]) -> Double {
  var a = x
  var i = -1
  var w = v
  let first = a - bump(&a) * a
  let second = both(a, &a, a + 1)
  a += bump(&a)
  w[next(&i)] += v[next(&i)] * Double(i)
  var held = Held(live: a, frozen: x)
  _ = both(x, &held.frozen, x)
  return first * second + w[0] * held.live + held.frozen + [a, bump(&a), a][2]
}
