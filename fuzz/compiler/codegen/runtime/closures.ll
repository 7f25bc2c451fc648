; Closures and loop contexts.

define internal ptr @capture_layout(ptr %instance) alwaysinline {
  %address = getelementptr i8, ptr %instance, i64 24
  %layout = load ptr, ptr %address
  ret ptr %layout
}

; A closure whose captures the caller must store.
define ptr @gs_closure(ptr %instance, ptr %storage, i32 %site) {
  %layout = call ptr @capture_layout(ptr %instance)
  %bytes = load i64, ptr %layout
  %closure = call ptr @allocate(ptr %instance, i64 %bytes, i64 $CLOSURE, ptr %storage, i32 %site)
  ret ptr %closure
}

define ptr @gs_code(ptr %closure, i32 %site) {
  %counted = call i1 @is_counted(ptr %closure)
  br i1 %counted, label %check, label %load
check:
  call void @check(i64 $ACCESS, ptr %closure, i32 %site)
  br label %load
load:
  %instance = load ptr, ptr %closure
  %address = getelementptr i8, ptr %instance, i64 16
  %code = load ptr, ptr %address
  ret ptr %code
}

define internal void @visit_captures(ptr %closure, ptr %action, i32 %site) {
  %instance = load ptr, ptr %closure
  %layout = call ptr @capture_layout(ptr %instance)
  %captures = getelementptr i8, ptr %closure, i64 48
  call void @visit(ptr %captures, ptr %layout, ptr %action, i32 %site)
  ret void
}

define void @gs_retain_captures(ptr %closure, i32 %site) {
  call void @visit_captures(ptr %closure, ptr @gs_retain, i32 %site)
  ret void
}

; Use up one reference to a closure, and own its captures: moved if it was the only one, else copied.
define void @gs_take_captures(ptr %closure, ptr %target, i32 %site) {
  %instance = load ptr, ptr %closure
  %layout = call ptr @capture_layout(ptr %instance)
  %captures = call ptr @gs_open(ptr %closure, i32 %site)
  call void @move(ptr %target, ptr %captures, ptr %layout)
  %references = call i64 @field(ptr %closure, i64 8)
  %unique = icmp eq i64 %references, 1
  br i1 %unique, label %moved, label %copied
moved:
  call void @deallocate(ptr %closure, i64 0, i32 %site)
  ret void
copied:
  call void @gs_retain_all(ptr %target, ptr %layout, i32 %site)
  call void @gs_release(ptr %closure, i32 %site)
  ret void
}

; A loop context's payload is its last entry, and the space whose allocator takes its entries back. Its entries
; are linked from the first, which its own header points to.
define ptr @gs_make_context(i64 %space, i32 %site) {
  %context = call ptr @allocate(ptr null, i64 16, i64 $LOOP_CONTEXT, ptr null, i32 %site)
  %last = getelementptr i8, ptr %context, i64 48
  store ptr %context, ptr %last
  call void @set_field(ptr %context, i64 56, i64 %space)
  ret ptr %context
}

define ptr @gs_last_entry(ptr %context, i32 %site) {
  %payload = call ptr @gs_open(ptr %context, i32 %site)
  %last = load ptr, ptr %payload
  ret ptr %last
}

; A new last entry, whose contents the caller must store.
define ptr @gs_add_entry(ptr %context, ptr %layout, i32 %site) {
  %payload = call ptr @gs_open(ptr %context, i32 %site)
  %bytes = load i64, ptr %layout
  %entry = call ptr @allocate(ptr %layout, i64 %bytes, i64 $LOOP_ENTRY, ptr null, i32 %site)
  %last = load ptr, ptr %payload
  %link = getelementptr i8, ptr %last, i64 32
  store ptr %entry, ptr %link
  store ptr %entry, ptr %payload
  ret ptr %entry
}

define internal ptr @next_entry(ptr %entry) alwaysinline {
  %link = getelementptr i8, ptr %entry, i64 32
  %next = load ptr, ptr %link
  ret ptr %next
}

define internal void @destroy_entries(ptr %context, i32 %site) {
start:
  %space = call i64 @field(ptr %context, i64 56)
  %first = call ptr @next_entry(ptr %context)
  br label %test
test:
  %entry = phi ptr [%first, %start], [%next, %destroy]
  %finished = icmp eq ptr %entry, null
  br i1 %finished, label %done, label %destroy
destroy:
  %contents = call ptr @gs_open(ptr %entry, i32 %site)
  %next = call ptr @next_entry(ptr %entry)
  %layout = load ptr, ptr %entry
  call void @gs_release_all(ptr %contents, ptr %layout, i32 %site)
  call void @deallocate(ptr %entry, i64 %space, i32 %site)
  br label %test
done:
  ret void
}
