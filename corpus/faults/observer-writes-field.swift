// A `didSet` stores the old value in another field; that field's derivative is lost.
// at: S(u: 1.0, v: 1.0)
// expect: swift:Onone wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O wrong-gradient (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// trigger: an assignment; has a target that has `didSet`
import _Differentiation

struct S: Differentiable {
  var u: Double
  var v: Double { didSet { self.u = oldValue } }
}

@differentiable(reverse)
func f(_ x: S) -> S {
  var a = x
  a.v = 0.0
  return a
}
