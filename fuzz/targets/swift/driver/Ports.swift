// What a program's glue calls. The glue is a function from a token to a token: it takes the entry's inputs from
// ports and hands its outputs to ports. Their derivatives give the seeds and take the gradient, so one
// driver serves entries of every signature.

import _Differentiation

public typealias GradsmithToken = Float

private var layouts: [ObjectIdentifier: Layout] = [:]
private var pairings: [ObjectIdentifier: Pairing] = [:]

private func cached<Value>(_ cache: inout [ObjectIdentifier: Value], _ type: Any.Type, _ make: () -> Value) -> Value {
  if let known = cache[ObjectIdentifier(type)] { return known }
  let value = make()
  cache[ObjectIdentifier(type)] = value
  return value
}

/// One input or output of a call: where its numbers lie among those of the others, and its shape.
private final class Port {
  let pairing: Pairing
  let places: Range<Int>
  let lengths: [Int]

  /// Appends the value's numbers.
  init<T: Differentiable>(_ value: T, numbers: inout [Double]) {
    let pairing = cached(&pairings, T.self) { Pairing(T.self, T.TangentVector.self) }
    let start = numbers.count
    var lengths: [Int] = []
    withUnsafePointer(to: value) { pairing.readValue(at: $0, numbers: &numbers, lengths: &lengths) }
    (self.pairing, self.places, self.lengths) = (pairing, start..<numbers.count, lengths)
  }

  func tangent<Tangent>(_ numberAt: (Int) -> Double) -> Tangent {
    var remaining = lengths.makeIterator(), place = places.makeIterator()
    return made { pairing.writeTangent(to: $0, lengths: &remaining) { numberAt(place.next()!) } }
  }

  func seed<Tangent: AdditiveArithmetic>() -> Tangent {
    let seed = run.step.seed
    return seed.allSatisfy { $0 == 0 } ? .zero : tangent { seed[$0 % seed.count] }
  }

  func recordGradient<Tangent>(_ tangent: Tangent) {
    var remaining = lengths.makeIterator(), numbers: [Double] = []
    withUnsafePointer(to: tangent) { pairing.readTangent(at: $0, lengths: &remaining, numbers: &numbers) }
    run.output.replaceSubrange(places, with: numbers)
  }
}

/// Tells the driver of a type that boxes a number.
public func gradsmithBoxes<Box, Number: BinaryFloatingPoint>(
  _ make: @escaping (Number) -> Box, _ value: @escaping (Box) -> Number
) {
  reals[ObjectIdentifier(Box.self)] = Real(make: { make(Number($0)) }, value: { Double(value($0)) })
}

public func gradsmithEndTopLevel() { endTopLevel() }

public func gradsmithPoint() -> Int { run.step.point }

public func gradsmithArgument<T>(_ index: Int) -> T {
  let layout = unwatched { cached(&layouts, T.self) { Layout(T.self) } }
  var words = run.job.points[run.step.point][index]
  return made { layout.write(to: $0, from: &words) }
}

private let everyDirection = -2

private func moved<T: Differentiable>(_ value: T, at port: Port) -> T {
  let step = run.step
  var moved = value
  if port.places.contains(step.direction) {
    moved.move(by: port.tangent { $0 == step.direction ? step.offset : 0 })
  } else if step.direction == everyDirection {
    // No two move alike, so that inputs which were equal are equal no longer.
    moved.move(by: port.tangent { step.offset * Double(1 + $0 % 7) * (run.inputs[$0] == 0 ? 1 : abs(run.inputs[$0])) })
  }
  return moved
}

public func gradsmithInput<T: Differentiable>(_ value: T, _ token: GradsmithToken) -> T {
  moved(value, at: unwatched { Port(value, numbers: &run.inputs) })
}

@derivative(of: gradsmithInput, wrt: token)
public func gradsmithInputDerivative<T: Differentiable>(
  _ value: T, _ token: GradsmithToken
) -> (value: T, pullback: (T.TangentVector) -> GradsmithToken) {
  let port = unwatched { Port(value, numbers: &run.inputs) }
  return (moved(value, at: port), { tangent in
    unwatched { port.recordGradient(tangent) }
    return 0
  })
}

public func gradsmithOutput<T: Differentiable>(_ value: T, _ token: GradsmithToken) -> GradsmithToken {
  _ = unwatched { Port(value, numbers: &run.output) }
  return token
}

@derivative(of: gradsmithOutput)
public func gradsmithOutputDerivative<T: Differentiable>(
  _ value: T, _ token: GradsmithToken
) -> (value: GradsmithToken, pullback: (GradsmithToken) -> (T.TangentVector, GradsmithToken)) {
  let port = unwatched { Port(value, numbers: &run.output) }
  return (token, { _ in (port.seed(), 0) })
}

// In forward mode the inputs give the seeds, and the outputs take the derivatives.

@derivative(of: gradsmithInput, wrt: token)
public func gradsmithInputDifferential<T: Differentiable>(
  _ value: T, _ token: GradsmithToken
) -> (value: T, differential: (GradsmithToken) -> T.TangentVector) {
  let port = unwatched { Port(value, numbers: &run.inputs) }
  return (value, { _ in port.seed() })
}

@derivative(of: gradsmithOutput)
public func gradsmithOutputDifferential<T: Differentiable>(
  _ value: T, _ token: GradsmithToken
) -> (value: GradsmithToken, differential: (T.TangentVector, GradsmithToken) -> GradsmithToken) {
  let port = unwatched { Port(value, numbers: &run.output) }
  return (token, { tangent, _ in
    unwatched { port.recordGradient(tangent) }
    return 0
  })
}
