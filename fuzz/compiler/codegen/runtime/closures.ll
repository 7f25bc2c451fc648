; Closures.

define internal ptr @capture_layout(ptr %instance) alwaysinline {
  %address = getelementptr i8, ptr %instance, i64 24
  %layout = load ptr, ptr %address
  ret ptr %layout
}

; A closure whose captures the caller must store.
define ptr @gs_closure(ptr %instance, i32 %site) {
  %layout = call ptr @capture_layout(ptr %instance)
  %bytes = load i64, ptr %layout
  %closure = call ptr @allocate(ptr %instance, i64 %bytes, i64 $CLOSURE, ptr null, i32 %site)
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
