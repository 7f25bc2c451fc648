; Loop contexts. The payload of one is its last entry, and the space whose allocator takes its entries back. The
; entries are linked through their headers, from the context's own.

define ptr @gs_make_context(i64 %space, i32 %site) {
  %context = call ptr @allocate(ptr null, i64 16, i64 $LOOP_CONTEXT, ptr null, i32 %site)
  %last = getelementptr i8, ptr %context, i64 48
  store ptr %context, ptr %last
  call void @set_field(ptr %context, i64 56, i64 %space)
  ret ptr %context
}

define i1 @gs_is_unique(ptr %object, i32 %site) {
  call void @check(i64 $ACCESS, ptr %object, i32 %site)
  %references = call i64 @field(ptr %object, i64 8)
  %unique = icmp eq i64 %references, 1
  ret i1 %unique
}

define ptr @gs_last_entry(ptr %context, i32 %site) {
  %payload = call ptr @gs_open(ptr %context, i32 %site)
  %last = load ptr, ptr %payload
  ret ptr %last
}

define ptr @gs_next_entry(ptr %entry, i32 %site) {
  call void @check(i64 $ACCESS, ptr %entry, i32 %site)
  %link = getelementptr i8, ptr %entry, i64 32
  %next = load ptr, ptr %link
  ret ptr %next
}

define internal ptr @add_entry(ptr %context, ptr %layout, i64 %space_bits, i32 %site) {
  %payload = call ptr @gs_open(ptr %context, i32 %site)
  %bytes = load i64, ptr %layout
  %kind = or i64 %space_bits, $LOOP_ENTRY
  %entry = call ptr @allocate(ptr %layout, i64 %bytes, i64 %kind, ptr null, i32 %site)
  %last = load ptr, ptr %payload
  %link = getelementptr i8, ptr %last, i64 32
  store ptr %entry, ptr %link
  store ptr %entry, ptr %payload
  ret ptr %entry
}

; A new last entry, whose contents the caller must store.
define ptr @gs_add_entry(ptr %context, ptr %layout, i32 %site) {
  %entry = call ptr @add_entry(ptr %context, ptr %layout, i64 0, i32 %site)
  ret ptr %entry
}

define ptr @gs_copy_to_device(ptr %context, ptr %source, ptr %layout, i32 %site) {
  %entry = call ptr @add_entry(ptr %context, ptr %layout, i64 $DEVICE, i32 %site)
  %contents = getelementptr i8, ptr %entry, i64 48
  call void @move(ptr %contents, ptr %source, ptr %layout)
  ret ptr %entry
}

; The bytes of an entry in any space, which still owns what they refer to.
define void @gs_copy_from_device(ptr %context, ptr %entry, ptr %target, i32 %site) {
  call void @check(i64 $ACCESS, ptr %entry, i32 %site)
  %bytes = call i64 @field(ptr %entry, i64 24)
  %contents = getelementptr i8, ptr %entry, i64 48
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %contents, i64 %bytes, i1 0)
  ret void
}

; Own an entry's contents. An entry that they were moved out of has no layout, so nothing more to release.
define void @gs_take_entry(ptr %context, ptr %entry, i1 %move, ptr %target, i32 %site) {
  call void @gs_copy_from_device(ptr %context, ptr %entry, ptr %target, i32 %site)
  br i1 %move, label %moved, label %copied
moved:
  store ptr null, ptr %entry
  ret void
copied:
  %layout = load ptr, ptr %entry
  call void @gs_retain_all(ptr %target, ptr %layout, i32 %site)
  ret void
}

define internal void @destroy_entry(ptr %context, ptr %entry, i32 %site) noinline {
  %bytes = call i64 @field(ptr %entry, i64 24)
  %contents = alloca i8, i64 %bytes, align 8
  call void @gs_copy_from_device(ptr %context, ptr %entry, ptr %contents, i32 %site)
  %layout = load ptr, ptr %entry
  call void @gs_release_all(ptr %contents, ptr %layout, i32 %site)
  %space = call i64 @field(ptr %context, i64 56)
  call void @deallocate(ptr %entry, i64 %space, i32 %site)
  ret void
}

define internal void @destroy_entries(ptr %context, i32 %site) {
start:
  %first = call ptr @gs_next_entry(ptr %context, i32 %site)
  br label %test
test:
  %entry = phi ptr [%first, %start], [%next, %destroy]
  %finished = icmp eq ptr %entry, null
  br i1 %finished, label %done, label %destroy
destroy:
  %next = call ptr @gs_next_entry(ptr %entry, i32 %site)
  call void @destroy_entry(ptr %context, ptr %entry, i32 %site)
  br label %test
done:
  ret void
}
