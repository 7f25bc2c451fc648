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
  let tangent = tangent ?? (value as? any Differentiable).map { zero($0) }!
  if let number = value as? any BinaryFloatingPoint, let slope = tangent as? any BinaryFloatingPoint {
    return [(Double(number), Double(slope))]
  }
  if let elements = value as? [Any] {
    let slopes = parts(tangent).map { $0.value }
    if slopes.isEmpty { return elements.flatMap { reproNumbers($0) } }
    return zip(elements, slopes).flatMap { reproNumbers($0, $1) }
  }
  func field(_ name: String, of whole: Any) -> Any {
    let mirror = Mirror(reflecting: whole)
    return mirror.descendant(name) ?? field("wrappedValue", of: mirror.descendant("_" + name)!)
  }
  return parts(tangent).flatMap { reproNumbers(field($0.label!, of: value), $0.value) }
}"""

# Swift may not define malloc, and glibc counts only bytes, so this walks its heap.
LIVE_BLOCKS = """\
@inline(never) private func reproLiveBlocks() -> Int {
#if canImport(Glibc)
  // Each block starts with its size, whose lowest bit says whether the block before it is in use.
  var status = [CChar](repeating: 0, count: 2048)
  let file = open("/proc/self/stat", O_RDONLY)
  _ = (read(file, &status, status.count - 1), close(file))
  let heapStart = strtol(Array(status.split(separator: 32)[46]) + [0], nil, 10)
  var live = 0, block = UnsafeMutableRawPointer(bitPattern: heapStart)!
  while block < sbrk(0) {
    let size = block.load(fromByteOffset: 8, as: Int.self)
    live += size & 1
    block += size & ~7
  }
  return live
#else
  var statistics = malloc_statistics_t()
  malloc_zone_statistics(nil, &statistics)
  return Int(statistics.blocks_in_use)
#endif
}"""
# A block in one of glibc's caches would look live, and one with a mapping of its own would not be seen.
PLAIN_HEAP = "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0:glibc.malloc.mmap_max=0"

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

# The Swift runtime is not instrumented. With freed blocks scribbled over, its retain or release of one crashes.
SCRIBBLING_SANITIZER = (
    "ASAN_OPTIONS=detect_leaks=0:max_free_fill_size=4096:free_fill_byte=193:hard_rss_limit_mb=4096"
)
