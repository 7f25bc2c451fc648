// Builds and reads values of any of a program's types by reflection, so that no such code is compiled per program.

#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif
import _Differentiation

/// A type that stands for one number.
struct Real {
  let read: (UnsafeRawPointer) -> Double
  let write: (UnsafeMutableRawPointer, Double) -> Void

  init<T>(make: @escaping (Double) -> T, value: @escaping (T) -> Double) {
    read = { value($0.assumingMemoryBound(to: T.self).pointee) }
    write = { $0.assumingMemoryBound(to: T.self).initialize(to: make($1)) }
  }
}

var reals = [
  ObjectIdentifier(Double.self): Real(make: { $0 }, value: { $0 }),
  ObjectIdentifier(Float.self): Real(make: { Float($0) }, value: { Double($0) }),
]

protocol AnyArray {
  static var elementType: Any.Type { get }
  static func write(to place: UnsafeMutableRawPointer, count: Int, element: (UnsafeMutableRawPointer) -> Void)
  static func count(at place: UnsafeRawPointer) -> Int
  static func forEach(at place: UnsafeRawPointer, _ body: (UnsafeRawPointer) -> Void)
}

extension Array: AnyArray {
  static var elementType: Any.Type { Element.self }

  static func write(to place: UnsafeMutableRawPointer, count: Int, element: (UnsafeMutableRawPointer) -> Void) {
    let array = Self(unsafeUninitializedCapacity: count) { buffer, written in
      for index in 0..<count { element(buffer.baseAddress! + index) }
      written = count
    }
    place.assumingMemoryBound(to: Self.self).initialize(to: array)
  }

  static func count(at place: UnsafeRawPointer) -> Int {
    use(accessEvent, place.load(as: UnsafeRawPointer?.self))
    return place.assumingMemoryBound(to: Self.self).pointee.count
  }

  static func forEach(at place: UnsafeRawPointer, _ body: (UnsafeRawPointer) -> Void) {
    place.assumingMemoryBound(to: Self.self).pointee.withUnsafeBufferPointer { buffer in
      for index in buffer.indices { body(buffer.baseAddress! + index) }
    }
  }
}

func made<T>(by write: (UnsafeMutableRawPointer) -> Void) -> T {
  withUnsafeTemporaryAllocation(of: T.self, capacity: 1) { buffer in
    write(buffer.baseAddress!)
    return buffer.baseAddress!.move()
  }
}

func unreadable(_ type: Any.Type) -> Never {
  fputs("gradsmith cannot find the numbers in a value of type \(type)\n", stderr)
  stop(unreadableTypeStop)
}

/// How to build a whole value from the words of a job.
indirect enum Layout {
  case real(Real), int, bool
  case array(any AnyArray.Type, Layout)
  case fields([(offset: Int, layout: Layout)])

  init(_ type: Any.Type) {
    if let real = reals[ObjectIdentifier(type)] {
      self = .real(real)
    } else if type == Int.self {
      self = .int
    } else if type == Bool.self {
      self = .bool
    } else if let array = type as? any AnyArray.Type {
      self = .array(array, Layout(array.elementType))
    } else {
      self = .fields(GradsmithDriver.fields(of: type).map { ($0.offset, Layout($0.type)) })
    }
  }

  func write(to place: UnsafeMutableRawPointer, from words: inout Words) {
    switch self {
    case .real(let real): real.write(place, words.real())
    case .int: place.storeBytes(of: words.int(), as: Int.self)
    case .bool: place.storeBytes(of: words.int() != 0, as: Bool.self)
    case .array(let array, let element):
      array.write(to: place, count: words.int()) { element.write(to: $0, from: &words) }
    case .fields(let parts): for part in parts { part.layout.write(to: place + part.offset, from: &words) }
    }
  }
}

/// Where a property is stored: in a field of its name, or as the `wrappedValue` of a struct that wraps it.
private func storage(of name: String, among candidates: [Field]) -> Field? {
  if let plain = candidates.first(where: { $0.name == name }) { return plain }
  guard let wrapper = candidates.first(where: { $0.name == "_" + name }), !(wrapper.type is AnyClass),
    let inner = storage(of: "wrappedValue", among: fields(of: wrapper.type))
  else { return nil }
  return Field(name: name, offset: wrapper.offset + inner.offset, type: inner.type)
}

/// Its payload tells it from a NaN that arithmetic made.
private let misshapen = Double(nan: 1, signaling: false)

/// The lengths of a value's arrays, in the order in which they are met.
typealias Lengths = IndexingIterator<[Int]>

/// Where the numbers are in a type and in its tangent type. What the tangent lacks is a constant.
indirect enum Pairing {
  case real(value: Real, tangent: Real)
  case array(value: any AnyArray.Type, tangent: any AnyArray.Type, Pairing)
  case fields([(value: Int, tangent: Int, pairing: Pairing)], inObject: Bool)

  init(_ value: Any.Type, _ tangent: Any.Type) {
    if let valueReal = reals[ObjectIdentifier(value)], let tangentReal = reals[ObjectIdentifier(tangent)] {
      self = .real(value: valueReal, tangent: tangentReal)
      return
    }
    let tangentFields = GradsmithDriver.fields(of: tangent)
    if let array = value as? any AnyArray.Type, let view = tangentFields.first?.type as? any AnyArray.Type {
      self = .array(value: array, tangent: view, Pairing(array.elementType, view.elementType))
      return
    }
    if tangent is AnyClass || (tangentFields.isEmpty && size(of: tangent) > 0) { unreadable(value) }
    let valueFields = GradsmithDriver.fields(of: value)
    let parts = tangentFields.map { part in
      guard let whole = storage(of: part.name, among: valueFields) else { unreadable(value) }
      return (whole.offset, part.offset, Pairing(whole.type, part.type))
    }
    self = .fields(parts, inObject: value is AnyClass)
  }

  func readValue(at place: UnsafeRawPointer, numbers: inout [Double], lengths: inout [Int]) {
    switch self {
    case .real(let real, _): numbers.append(real.read(place))
    case .array(let array, _, let element):
      lengths.append(array.count(at: place))
      array.forEach(at: place) { element.readValue(at: $0, numbers: &numbers, lengths: &lengths) }
    case .fields(let parts, let inObject):
      let base = inObject ? place.load(as: UnsafeRawPointer.self) : place
      for part in parts { part.pairing.readValue(at: base + part.value, numbers: &numbers, lengths: &lengths) }
    }
  }

  /// An empty array stands for zeros. One of any other wrong length is recorded as NaNs.
  func readTangent(at place: UnsafeRawPointer, lengths: inout Lengths, numbers: inout [Double]) {
    switch self {
    case .real(_, let real): numbers.append(real.read(place))
    case .array(_, let array, let element):
      let length = lengths.next()!, seen = array.count(at: place)
      if seen == length {
        array.forEach(at: place) { element.readTangent(at: $0, lengths: &lengths, numbers: &numbers) }
      } else {
        for _ in 0..<length { element.pad(with: seen == 0 ? 0 : misshapen, lengths: &lengths, numbers: &numbers) }
      }
    case .fields(let parts, _):
      for part in parts { part.pairing.readTangent(at: place + part.tangent, lengths: &lengths, numbers: &numbers) }
    }
  }

  private func pad(with filler: Double, lengths: inout Lengths, numbers: inout [Double]) {
    switch self {
    case .real: numbers.append(filler)
    case .array(_, _, let element):
      for _ in 0..<lengths.next()! { element.pad(with: filler, lengths: &lengths, numbers: &numbers) }
    case .fields(let parts, _):
      for part in parts { part.pairing.pad(with: filler, lengths: &lengths, numbers: &numbers) }
    }
  }

  func writeTangent(to place: UnsafeMutableRawPointer, lengths: inout Lengths, next: () -> Double) {
    switch self {
    case .real(_, let real): real.write(place, next())
    case .array(_, let array, let element):
      array.write(to: place, count: lengths.next()!) { element.writeTangent(to: $0, lengths: &lengths, next: next) }
    case .fields(let parts, _):
      for part in parts { part.pairing.writeTangent(to: place + part.tangent, lengths: &lengths, next: next) }
    }
  }
}

private func size(of type: Any.Type) -> Int {
  func opened<T>(_: T.Type) -> Int { MemoryLayout<T>.size }
  return _openExistential(type, do: opened)
}
