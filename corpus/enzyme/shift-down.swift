// A loop moves each element down one place. LLVM makes that a memmove, which Enzyme takes for a memcpy.
// storage: array-stack
// at: [1.0, 1.0, 1.0]
// expect: enzyme:reverse wrong-gradient (seen on enzyme-ad 0.0.16)
// expect: enzyme:split wrong-gradient (seen on enzyme-ad 0.0.16)
// expect: swift:Onone rejected (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: swift:O rejected (seen on Swift version 6.3.1 (swift-6.3.1-RELEASE))
// expect: native:Onone rejected (seen on gradsmith 0.1.0, llvmlite 0.50.0)
// expect: native:O rejected (seen on gradsmith 0.1.0, llvmlite 0.50.0)
// trigger: an assignment; has a target that is an array's element; is in a loop
import _Differentiation

@differentiable(reverse)
func f(_ x: [Double]) -> [Double] {
  var a = x
  for i in 0..<2 {
    a[i] = a[1 + i]
  }
  return a
}
