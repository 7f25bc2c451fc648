// Names that C++ or our own definitions have a use for, and jumps out of inner loops.
// at: 0.75, 3
// storage: array-in-place
struct union: Differentiable { var new: Double; var größe: Double }
func flat(_ stop: Double, _ NULL: Double) -> Double { return stop - -NULL }
func listed(_ this: union) -> Double { return this.new * this.größe }

@differentiable(reverse)
func main(_ inputs: Double, _ long: Int) -> [Double] {
  var result = [inputs]
  outer: for i in 0..<long {
    for j in stride(from: 3, through: 0, by: -1) {
      if j == i + 1 { continue outer }
      if i == 2 { break outer }
      let temporary1 = flat(inputs, Double(j))
      result = [listed(union(new: temporary1, größe: inputs))] + result
    }
    let end1 = inputs * 2
    result.append(end1)
  }
  return result + result
}
