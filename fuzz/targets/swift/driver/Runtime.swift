// The driver's C half, and the Swift runtime's reflection calls that Mirror is made of.

@_silgen_name("gradsmith_job") func jobWords() -> UnsafePointer<Int>
@_silgen_name("gradsmith_stop") func stop(_ why: Int) -> Never
@_silgen_name("gradsmith_watch") func setWatching(_ on: Int) -> Int
@_silgen_name("gradsmith_use") func use(_ kind: Int, _ object: UnsafeRawPointer?)
@_silgen_name("gradsmith_begin_warm_up") func beginWarmUp()
@_silgen_name("gradsmith_end_warm_up") func endWarmUp()
@_silgen_name("gradsmith_end_top_level") func endTopLevel()
@_silgen_name("gradsmith_scribble_stack") func scribbleStack()
@_silgen_name("gradsmith_begin_step") func beginStep(_ isOriginal: Int)
@_silgen_name("gradsmith_end_step")
func endStep(_ step: Int, _ numbers: UnsafePointer<Double>?, _ count: Int, _ endsScenario: Int)

// As in driver.h.
let accessEvent = 5
let unreadableTypeStop = 6

/// The driver's own books are kept out of the trace.
@inline(never)
func unwatched<Result>(_ body: () -> Result) -> Result {
  let was = setWatching(0)
  defer { _ = setWatching(was) }
  return body()
}

struct Field {
  let name: String
  let offset: Int
  let type: Any.Type
}

struct FieldDescription {
  var name: UnsafePointer<CChar>? = nil
  var freeName: UnsafeRawPointer? = nil
  var isStrong = false
  var isMutable = false
}

@_silgen_name("swift_reflectionMirror_recursiveCount") func fieldCount(_: Any.Type) -> Int
@_silgen_name("swift_reflectionMirror_recursiveChildOffset") func fieldOffset(_: Any.Type, _ index: Int) -> Int
@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
func fieldType(_: Any.Type, _ index: Int, _: UnsafeMutablePointer<FieldDescription>) -> Any.Type

/// The stored parts of a struct, class or tuple.
func fields(of type: Any.Type) -> [Field] {
  (0..<fieldCount(type)).map { index in
    var description = FieldDescription()
    let partType = fieldType(type, index, &description)
    let name = description.name.map { String(cString: $0) } ?? ""
    return Field(name: name, offset: fieldOffset(type, index), type: partType)
  }
}
