"""The fixed Swift text of reproducers. Each has only the parts that its verdict needs."""

HEAD = """\
// The rest only shows the fault.
import _Differentiation
#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

@inline(never) @_optimize(none) private func reproOpaque<T>(_ value: T) -> T { value }
private func reproExit(failed: Bool) -> Never { fflush(nil); _exit(failed ? 1 : 0) }"""

NUMBERS = """\
// The numbers of a value and of its tangent, in order. An empty array stands for zeros.
private func reproNumbers(_ value: Any, _ tangent: Any? = nil) -> [(value: Double, slope: Double)] {
  func zero<T: Differentiable>(_: T) -> Any { T.TangentVector.zero }
  func parts(_ whole: Any) -> [Mirror.Child] { Array(Mirror(reflecting: whole).children) }
  let tangent = tangent ?? zero(value as! any Differentiable)
  if let number = value as? any BinaryFloatingPoint, let slope = tangent as? any BinaryFloatingPoint {
    return [(Double(number), Double(slope))]
  }
  if let elements = value as? [Any] {
    let slopes = parts(tangent)[0].value as! [Any]
    if slopes.isEmpty { return elements.flatMap { reproNumbers($0) } }
    return zip(elements, slopes).flatMap { reproNumbers($0, $1) }
  }
  return parts(tangent).flatMap { reproNumbers(Mirror(reflecting: value).descendant($0.label!)!, $0.value) }
}"""

LIVE_BLOCKS = """\
#if canImport(Glibc)
public typealias ReproBlock = UnsafeMutableRawPointer?
private enum ReproHeap { @exclusivity(unchecked) nonisolated(unsafe) static var live = 0 }
@_silgen_name("__libc_memalign") private func libcAllocate(_ alignment: Int, _ size: Int) -> ReproBlock
@_silgen_name("__libc_calloc") private func libcCalloc(_ count: Int, _ size: Int) -> ReproBlock
@_silgen_name("__libc_free") private func libcFree(_ block: ReproBlock)
@_cdecl("aligned_alloc") public func reproAllocate(_ alignment: Int, _ size: Int) -> ReproBlock {
  ReproHeap.live += 1
  return libcAllocate(alignment, size)
}
@_cdecl("malloc") public func reproMalloc(_ size: Int) -> ReproBlock { reproAllocate(16, size) }
@_cdecl("calloc") public func reproCalloc(_ count: Int, _ size: Int) -> ReproBlock {
  ReproHeap.live += 1
  return libcCalloc(count, size)
}
@_cdecl("posix_memalign")
public func reproAlign(_ block: UnsafeMutablePointer<ReproBlock>, _ alignment: Int, _ size: Int) -> Int32 {
  block.pointee = reproAllocate(alignment, size)
  return 0
}
@_cdecl("free") public func reproFree(_ block: ReproBlock) {
  if Int(bitPattern: block) != 0 { ReproHeap.live -= 1 }
  libcFree(block)
}
@inline(never) @_optimize(none) private func reproLiveBlocks() -> Int { ReproHeap.live }
#else
private func reproLiveBlocks() -> Int {
  var statistics = malloc_statistics_t()
  malloc_zone_statistics(nil, &statistics)
  return Int(statistics.blocks_in_use)
}
#endif"""

SANITIZED_LIVE_BLOCKS = """\
private enum ReproHeap { @exclusivity(unchecked) nonisolated(unsafe) static var live: Int! }
@_silgen_name("__sanitizer_install_malloc_and_free_hooks")
private func reproHook(_ onMalloc: @convention(c) () -> Void, _ onFree: @convention(c) () -> Void) -> Int32
@inline(never) @_optimize(none) private func reproLiveBlocks() -> Int {
  if ReproHeap.live == nil {
    ReproHeap.live = 0
    _ = reproHook({ ReproHeap.live += 1 }, { ReproHeap.live -= 1 })
  }
  return ReproHeap.live
}"""

SCRIBBLING_FREE = """\
// A freed block is scribbled over and never used again, so that a later retain, release or free of it crashes.
// Its first word links it to the one freed before. On macOS, MallocScribble does the scribbling.
#if canImport(Glibc)
private enum ReproHeap {
  @exclusivity(unchecked) nonisolated(unsafe) static var lastFreed: UnsafeMutableRawPointer?
}
@_silgen_name("malloc_usable_size") private func reproSize(_ block: UnsafeMutableRawPointer) -> Int
@_cdecl("free") public func reproFree(_ block: UnsafeMutableRawPointer?) {
  guard let block else { return }
  if block.load(fromByteOffset: 8, as: UInt64.self) == 0xC1C1_C1C1_C1C1_C1C1 { fatalError("freed twice") }
  memset(block, 0xC1, reproSize(block))
  block.assumingMemoryBound(to: UnsafeMutableRawPointer?.self).pointee = ReproHeap.lastFreed
  ReproHeap.lastFreed = block
}
private func reproCheckFreedBlocks() {
  for block in sequence(first: ReproHeap.lastFreed!, next: { $0.load(as: UnsafeMutableRawPointer?.self) }) {
    let bytes = UnsafeRawBufferPointer(start: block + 8, count: reproSize(block) - 8)
    if bytes.contains(where: { $0 != 0xC1 }) { fatalError("a freed block was written to") }
  }
}
#else
private func reproCheckFreedBlocks() {}
#endif"""
