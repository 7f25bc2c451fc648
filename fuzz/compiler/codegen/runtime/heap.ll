; The counted heap and its trace.
;
; An object is a header of 48 bytes, its payload, and a guard word:
;    0  its layout (array: of one element) or, for a closure, its instance
;    8  reference count; -1 if it is immortal, and then the header ends here
;   16  its number in the trace; 0 if it is on the stack, and then only its misuse is traced
;   24  bytes of payload
;   32  next entry of its loop context or, once freed, next block in the quarantine
;   40  status: a magic number in the high half, and the state, category and space as an event holds them
;
; Fresh and freed payloads are poisoned. Every use of an object goes through @check, and the first misuse ends
; the process, since nothing that follows could be trusted.

declare ptr @malloc(i64)
declare ptr @aligned_alloc(i64, i64)
declare void @free(ptr)
declare i32 @raise(i32)
declare void @_exit(i32)
declare void @llvm.trap()
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; The trace is a count of events, an overflow flag, then the events.
@trace = internal global ptr null
@capacity = internal global i64 0
@objects_made = internal global i64 0
@live_objects = internal global i64 0
@live_bytes = internal global i64 0
@oldest_freed = internal global ptr null
@newest_freed = internal global ptr null
@freed_bytes = internal global i64 0

define void @gs_start(ptr %trace, i64 %capacity) {
  call void @shrink_quarantine(i64 0, i32 0)
  store ptr %trace, ptr @trace
  store i64 %capacity, ptr @capacity
  call void @llvm.memset.p0.i64(ptr %trace, i8 0, i64 16, i1 0)
  store i64 0, ptr @objects_made
  store i64 0, ptr @live_objects
  store i64 0, ptr @live_bytes
  ret void
}

define internal void @log_always(i64 %kind, i64 %status, i64 %object, i32 %site) {
  %trace = load ptr, ptr @trace
  %count = load i64, ptr %trace
  %next = add i64 %count, 1
  %event = getelementptr {i64, i64}, ptr %trace, i64 %next
  %described = and i64 %status, u0xFFFFFF00
  %wide_site = zext i32 %site to i64
  %placed = shl i64 %wide_site, 32
  %low = or i64 %described, %kind
  %word = or i64 %low, %placed
  store i64 %word, ptr %event
  %object_field = getelementptr i8, ptr %event, i64 8
  store i64 %object, ptr %object_field
  store i64 %next, ptr %trace
  ret void
}

define internal void @log(i64 %kind, ptr %object, i32 %site) {
  %number = call i64 @field(ptr %object, i64 16)
  %on_stack = icmp eq i64 %number, 0
  br i1 %on_stack, label %done, label %heap
heap:
  %trace = load ptr, ptr @trace
  %count = load i64, ptr %trace
  %capacity = load i64, ptr @capacity
  %fits = icmp ult i64 %count, %capacity
  br i1 %fits, label %write, label %overflow
write:
  %status = call i64 @field(ptr %object, i64 40)
  call void @log_always(i64 %kind, i64 %status, i64 %number, i32 %site)
  br label %done
overflow:
  call void @set_field(ptr %trace, i64 8, i64 1)
  br label %done
done:
  ret void
}

define internal i64 @field(ptr %object, i64 %offset) alwaysinline {
  %address = getelementptr i8, ptr %object, i64 %offset
  %value = load i64, ptr %address
  ret i64 %value
}

define internal void @set_field(ptr %object, i64 %offset, i64 %value) alwaysinline {
  %address = getelementptr i8, ptr %object, i64 %offset
  store i64 %value, ptr %address
  ret void
}

define void @gs_checkpoint(i32 %step) {
  %live = load i64, ptr @live_objects
  call void @log_always(i64 $CHECKPOINT, i64 0, i64 %live, i32 %step)
  ret void
}

define internal void @stop(i64 %kind, ptr %object, i32 %site) noinline {
  %status = call i64 @field(ptr %object, i64 40)
  %number = call i64 @field(ptr %object, i64 16)
  %magic = lshr i64 %status, 32
  %known = icmp eq i64 %magic, $MAGIC
  %logged_status = select i1 %known, i64 %status, i64 $UNKNOWN_STATE
  %logged_number = select i1 %known, i64 %number, i64 0
  call void @log_always(i64 %kind, i64 %logged_status, i64 %logged_number, i32 %site)
  call void @_exit(i32 $STOPPED)
  unreachable
}

; Stop unless the object is live. `kind` is the event that was about to happen to it.
define internal void @check(i64 %kind, ptr %object, i32 %site) {
  %status = call i64 @field(ptr %object, i64 40)
  %magic_and_state = and i64 %status, u0xFFFFFFFF0000FFFF
  %live = icmp eq i64 %magic_and_state, $LIVE_STATUS
  br i1 %live, label %done, label %misuse
misuse:
  call void @stop(i64 %kind, ptr %object, i32 %site)
  unreachable
done:
  ret void
}

; The payload of a live object on the host. That of one on the device is out of reach.
define ptr @gs_open(ptr %object, i32 %site) {
  call void @check(i64 $ACCESS, ptr %object, i32 %site)
  %status = call i64 @field(ptr %object, i64 40)
  %space_bits = and i64 %status, u0xFF000000
  %on_host = icmp eq i64 %space_bits, 0
  br i1 %on_host, label %open, label %out_of_reach
open:
  %payload = getelementptr i8, ptr %object, i64 48
  ret ptr %payload
out_of_reach:
  call void @stop(i64 $OVERRUN, ptr %object, i32 %site)
  unreachable
}

; The simulated device's allocator hands out whole cache lines.
define internal ptr @device_malloc(i64 %bytes) {
  %padded = add i64 %bytes, 63
  %lines = and i64 %padded, -64
  %block = call ptr @aligned_alloc(i64 64, i64 %lines)
  ret ptr %block
}

; A new object, on the heap unless `storage` is given. `kind` is its category and space, as in a status.
define internal ptr @allocate(ptr %layout, i64 %bytes, i64 %kind, ptr %storage, i32 %site) {
start:
  %on_heap = icmp eq ptr %storage, null
  br i1 %on_heap, label %count, label %fill
count:
  %total = add i64 %bytes, 56
  %before = load i64, ptr @live_bytes
  %after = add i64 %before, %total
  store i64 %after, ptr @live_bytes
  %allowed = icmp ult i64 %after, $MEMORY_LIMIT
  br i1 %allowed, label %heap, label %over_limit
over_limit:
  call void @_exit(i32 $OUT_OF_MEMORY)
  unreachable
heap:
  %on_host = icmp ult i64 %kind, $DEVICE
  %allocator = select i1 %on_host, ptr @malloc, ptr @device_malloc
  %block = call ptr %allocator(i64 %total)
  %made = load i64, ptr @objects_made
  %heap_number = add i64 %made, 1
  store i64 %heap_number, ptr @objects_made
  %live = load i64, ptr @live_objects
  %more = add i64 %live, 1
  store i64 %more, ptr @live_objects
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %over_limit, label %fill
fill:
  %object = phi ptr [%storage, %start], [%block, %heap]
  %number = phi i64 [0, %start], [%heap_number, %heap]
  store ptr %layout, ptr %object
  call void @set_field(ptr %object, i64 8, i64 1)
  call void @set_field(ptr %object, i64 16, i64 %number)
  call void @set_field(ptr %object, i64 24, i64 %bytes)
  call void @set_field(ptr %object, i64 32, i64 0)
  %status = or i64 %kind, $LIVE_STATUS
  call void @set_field(ptr %object, i64 40, i64 %status)
  %payload = getelementptr i8, ptr %object, i64 48
  call void @llvm.memset.p0.i64(ptr %payload, i8 $FRESH_POISON, i64 %bytes, i1 0)
  call void @set_field(ptr %payload, i64 %bytes, i64 $GUARD)
  call void @log(i64 $ALLOC, ptr %object, i32 %site)
  ret ptr %object
}

; Give an object back to the allocator of a space, which the trace records.
define internal void @deallocate(ptr %object, i64 %space, i32 %site) {
  call void @check(i64 $FREE, ptr %object, i32 %site)
  %bytes = call i64 @field(ptr %object, i64 24)
  %payload = getelementptr i8, ptr %object, i64 48
  %guard = call i64 @field(ptr %payload, i64 %bytes)
  %intact = icmp eq i64 %guard, $GUARD
  br i1 %intact, label %poison, label %overrun
overrun:
  call void @stop(i64 $OVERRUN, ptr %object, i32 %site)
  unreachable
poison:
  %status = call i64 @field(ptr %object, i64 40)
  %spaceless = and i64 %status, u0xFFFFFFFF00FFFFFF
  %space_bits = shl i64 %space, 24
  %as_called = or i64 %spaceless, %space_bits
  call void @set_field(ptr %object, i64 40, i64 %as_called)
  call void @log(i64 $FREE, ptr %object, i32 %site)
  %freed = or i64 %status, $FREED_STATE
  call void @set_field(ptr %object, i64 40, i64 %freed)
  call void @llvm.memset.p0.i64(ptr %payload, i8 $FREED_POISON, i64 %bytes, i1 0)
  %number = call i64 @field(ptr %object, i64 16)
  %on_stack = icmp eq i64 %number, 0
  br i1 %on_stack, label %done, label %heap
heap:
  %total = add i64 %bytes, 56
  %live = load i64, ptr @live_objects
  %fewer = sub i64 %live, 1
  store i64 %fewer, ptr @live_objects
  %live_bytes = load i64, ptr @live_bytes
  %less = sub i64 %live_bytes, %total
  store i64 %less, ptr @live_bytes
  call void @quarantine(ptr %object, i64 %total)
  call void @shrink_quarantine(i64 $QUARANTINE_LIMIT, i32 %site)
  br label %done
done:
  ret void
}

define internal void @quarantine(ptr %object, i64 %total) {
  call void @set_field(ptr %object, i64 32, i64 0)
  %held = load i64, ptr @freed_bytes
  %more = add i64 %held, %total
  store i64 %more, ptr @freed_bytes
  %newest = load ptr, ptr @newest_freed
  %link = getelementptr i8, ptr %newest, i64 32
  %was_empty = icmp eq i64 %held, 0
  %holder = select i1 %was_empty, ptr @oldest_freed, ptr %link
  store ptr %object, ptr %holder
  store ptr %object, ptr @newest_freed
  ret void
}

define internal void @shrink_quarantine(i64 %limit, i32 %site) {
  br label %test
test:
  %held = load i64, ptr @freed_bytes
  %over = icmp ugt i64 %held, %limit
  br i1 %over, label %evict, label %done
evict:
  %oldest = load ptr, ptr @oldest_freed
  %link = getelementptr i8, ptr %oldest, i64 32
  %next = load ptr, ptr %link
  store ptr %next, ptr @oldest_freed
  %bytes = call i64 @field(ptr %oldest, i64 24)
  %total = add i64 %bytes, 56
  %less = sub i64 %held, %total
  store i64 %less, ptr @freed_bytes
  call void @free(ptr %oldest)
  br label %test
done:
  ret void
}

; Null is the empty array, or a value that was moved out. Like an immortal object, it is not counted.
define internal i1 @is_counted(ptr %object) alwaysinline {
  %null = icmp eq ptr %object, null
  br i1 %null, label %no, label %look
look:
  %count = call i64 @field(ptr %object, i64 8)
  %mortal = icmp ne i64 %count, -1
  ret i1 %mortal
no:
  ret i1 0
}

define internal i64 @add_references(i64 %kind, ptr %object, i64 %change, i32 %site) {
  call void @check(i64 %kind, ptr %object, i32 %site)
  call void @log(i64 %kind, ptr %object, i32 %site)
  %before = call i64 @field(ptr %object, i64 8)
  %after = add i64 %before, %change
  call void @set_field(ptr %object, i64 8, i64 %after)
  ret i64 %after
}

define void @gs_retain(ptr %object, i32 %site) {
  %counted = call i1 @is_counted(ptr %object)
  br i1 %counted, label %retain, label %done
retain:
  call i64 @add_references(i64 $RETAIN, ptr %object, i64 1, i32 %site)
  br label %done
done:
  ret void
}

define void @gs_release(ptr %object, i32 %site) {
  %counted = call i1 @is_counted(ptr %object)
  br i1 %counted, label %release, label %done
release:
  %left = call i64 @add_references(i64 $RELEASE, ptr %object, i64 -1, i32 %site)
  %last = icmp eq i64 %left, 0
  br i1 %last, label %destroy, label %done
destroy:
  %status = call i64 @field(ptr %object, i64 40)
  %category = and i64 %status, u0xFF0000
  switch i64 %category, label %free [
    i64 $CLOSURE, label %closure
    i64 $ARRAY, label %array
    i64 $LOOP_CONTEXT, label %context
  ]
closure:
  call void @visit_captures(ptr %object, ptr @gs_release, i32 %site)
  br label %free
array:
  call void @visit_elements(ptr %object, ptr @gs_release, i32 %site)
  br label %free
context:
  call void @destroy_entries(ptr %object, i32 %site)
  br label %free
free:
  call void @deallocate(ptr %object, i64 0, i32 %site)
  br label %done
done:
  ret void
}
