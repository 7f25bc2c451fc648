// Carries out the steps of a job, which jobs.py writes.

import _Differentiation

struct Words {
  var next: UnsafePointer<Int>

  mutating func int() -> Int {
    defer { next += 1 }
    return next.pointee
  }

  mutating func real() -> Double { Double(bitPattern: UInt64(truncatingIfNeeded: int())) }

  mutating func list<Element>(of element: (inout Words) -> Element) -> [Element] {
    (0..<int()).map { _ in element(&self) }
  }

  /// Steps over a counted run of words, to be read later.
  mutating func section() -> Words {
    let count = int()
    defer { next += count }
    return self
  }
}

/// As in oracles/scenarios.py, and one more, whose output is the point's own numbers.
enum Action: Int { case original, make, call, consume, drop, inputs }

struct Step {
  var action = Action.original
  var point = 0, slot = 0, isForward = false
  /// The input number to move, if any, and how far.
  var direction = -1, offset = 0.0
  var seed: [Double] = []

  init() {}

  init(_ words: inout Words) {
    action = Action(rawValue: words.int())!
    (point, slot, isForward) = (words.int(), words.int(), words.int() != 0)
    (direction, offset) = (words.int(), words.real())
    seed = words.list { $0.real() }
  }
}

struct Job {
  let warmsUp: Bool
  let points: [[Words]]
  let scenarios: [[Step]]

  init() {
    var words = Words(next: jobWords())
    warmsUp = words.int() != 0
    points = words.list { $0.list { $0.section() } }
    scenarios = words.list { $0.list { Step(&$0) } }
  }
}

public typealias GradsmithGlue = @differentiable(reverse) (GradsmithToken) -> GradsmithToken

final class Run {
  let job = Job()
  var step = Step()
  var inputs: [Double] = [], output: [Double] = []

  private var scenario: [Step] = []
  private var firstIndex = 0, position = 0
  private var pullbacks: [((GradsmithToken) -> GradsmithToken)?] = [nil, nil]
  /// How many numbers each slot's pullback or differential gives.
  private var counts = [0, 0]

  /// The first run of any path allocates metadata for good, so each scenario is run twice.
  func all(_ glue: GradsmithGlue, _ gradient: () -> Void) {
    for steps in job.scenarios {
      scenario = steps
      if job.warmsUp {
        beginWarmUp()
        runScenario(glue, gradient)
        endWarmUp()
      }
      runScenario(glue, gradient)
      firstIndex += steps.count
    }
  }

  private func runScenario(_ glue: GradsmithGlue, _ gradient: () -> Void) {
    position = 0
    while position < scenario.count {
      begin()
      if scenario.last!.action == .consume && !step.isForward { gradient() } else { act(glue) }
      end()
    }
  }

  @inline(never)
  private func act(_ glue: GradsmithGlue) {
    switch step.action {
    case .original, .inputs: _ = glue(0)
    case .make: pullbacks[step.slot] = step.isForward ? differential(at: 0, of: glue) : pullback(at: 0, of: glue)
    case .call: _ = pullbacks[step.slot]!(1)
    case .consume:
      _ = pullbacks[step.slot]!(1)
      pullbacks[step.slot] = nil
    case .drop: pullbacks[step.slot] = nil
    }
  }

  func begin() {
    step = scenario[position]
    inputs = []
    output = step.action == .call || step.action == .consume ? Array(repeating: 0, count: counts[step.slot]) : []
    beginStep(step.action == .original ? 1 : 0)
    _ = setWatching(1)
    scribbleStack()
  }

  func end() {
    _ = setWatching(0)
    if step.action == .make { counts[step.slot] = step.isForward ? output.count : inputs.count }
    let numbers = step.action == .inputs ? inputs : output
    endStep(firstIndex + position, numbers, numbers.count, position + 1 == scenario.count ? 1 : 0)
    position += 1
  }
}

let run = Run()

/// `gradient` makes and consumes a pullback in the program's own module, where the optimizer sees both halves
/// together as it does in a user's call of `gradient(at:of:)`. It calls `gradsmithNextStep` between them.
public func gradsmithRun(_ glue: GradsmithGlue, gradient: () -> Void) { run.all(glue, gradient) }

public func gradsmithNextStep() {
  run.end()
  run.begin()
}
