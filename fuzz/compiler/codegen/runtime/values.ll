; Values of any type, through their layouts. A layout is a size in bytes, then one code per word (see layout.py).

define ptr @gs_track(double %number, ptr %storage, i32 %site) {
  %box = call ptr @allocate(ptr null, i64 8, i64 $TRACKED, ptr %storage, i32 %site)
  %payload = getelementptr i8, ptr %box, i64 48
  store double %number, ptr %payload
  ret ptr %box
}

define double @gs_tracked_value(ptr %box, i32 %site) {
  %payload = call ptr @gs_open(ptr %box, i32 %site)
  %number = load double, ptr %payload
  ret double %number
}

define internal i8 @code_at(ptr %layout, i64 %offset) alwaysinline {
  %index = lshr i64 %offset, 3
  %address = getelementptr {i64, [0 x i8]}, ptr %layout, i64 0, i32 1, i64 %index
  %code = load i8, ptr %address
  ret i8 %code
}

; Call `action` on each counted reference in a value. A null layout has none.
define internal void @visit(ptr %value, ptr %layout, ptr %action, i32 %site) {
start:
  %none = icmp eq ptr %layout, null
  br i1 %none, label %done, label %test
test:
  %offset = phi i64 [0, %start], [%following, %next]
  %size = load i64, ptr %layout
  %more = icmp ult i64 %offset, %size
  br i1 %more, label %word, label %done
word:
  %code = call i8 @code_at(ptr %layout, i64 %offset)
  %address = getelementptr i8, ptr %value, i64 %offset
  %pointer = load ptr, ptr %address
  %following = add i64 %offset, 8
  %is_capital = icmp ult i8 %code, 97
  br i1 %is_capital, label %reference, label %uncounted
reference:
  call void %action(ptr %pointer, i32 %site)
  br label %next
uncounted:
  %is_enum = icmp eq i8 %code, $CODE_PAYLOAD_LAYOUT
  br i1 %is_enum, label %enum, label %next
enum:
  %payload = getelementptr i8, ptr %value, i64 %following
  call void @visit(ptr %payload, ptr %pointer, ptr %action, i32 %site)
  br label %next
next:
  br label %test
done:
  ret void
}

define void @gs_retain_all(ptr %value, ptr %layout, i32 %site) {
  call void @visit(ptr %value, ptr %layout, ptr @gs_retain, i32 %site)
  ret void
}

define void @gs_release_all(ptr %value, ptr %layout, i32 %site) {
  call void @visit(ptr %value, ptr %layout, ptr @gs_release, i32 %site)
  ret void
}

define internal void @move(ptr %target, ptr %source, ptr %layout) {
  %size = load i64, ptr %layout
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %source, i64 %size, i1 0)
  ret void
}

define void @gs_zero(ptr %target, ptr %layout, i32 %site) {
start:
  %size = load i64, ptr %layout
  call void @llvm.memset.p0.i64(ptr %target, i8 0, i64 %size, i1 0)
  br label %test
test:
  %offset = phi i64 [0, %start], [%following, %word], [%following, %tracked]
  %more = icmp ult i64 %offset, %size
  br i1 %more, label %word, label %done
word:
  %following = add i64 %offset, 8
  %code = call i8 @code_at(ptr %layout, i64 %offset)
  %is_double = icmp eq i8 %code, $CODE_TRACKED_DOUBLE
  %is_float = icmp eq i8 %code, $CODE_TRACKED_FLOAT
  %is_tracked = or i1 %is_double, %is_float
  br i1 %is_tracked, label %tracked, label %test
tracked:
  %box = call ptr @gs_track(double 0.0, ptr null, i32 %site)
  %address = getelementptr i8, ptr %target, i64 %offset
  store ptr %box, ptr %address
  br label %test
done:
  ret void
}

; The sum of two borrowed tangents.
define void @gs_sum(ptr %target, ptr %left, ptr %right, ptr %layout, i32 %site) {
start:
  %size = load i64, ptr %layout
  br label %test
test:
  %offset = phi i64 [0, %start], [%following, %word]
  %more = icmp ult i64 %offset, %size
  br i1 %more, label %word, label %done
word:
  %code = call i8 @code_at(ptr %layout, i64 %offset)
  %out = getelementptr i8, ptr %target, i64 %offset
  %a = getelementptr i8, ptr %left, i64 %offset
  %b = getelementptr i8, ptr %right, i64 %offset
  call void @sum_word(ptr %out, ptr %a, ptr %b, i8 %code, i32 %site)
  %following = add i64 %offset, 8
  br label %test
done:
  ret void
}

define internal void @sum_word(ptr %out, ptr %a, ptr %b, i8 %code, i32 %site) {
  %object_a = load ptr, ptr %a
  %object_b = load ptr, ptr %b
  switch i8 %code, label %tracked [
    i8 $CODE_DOUBLE, label %double
    i8 $CODE_FLOAT, label %float
    i8 $CODE_ARRAY, label %array
  ]
double:
  %double_a = load double, ptr %a
  %double_b = load double, ptr %b
  %double_sum = fadd double %double_a, %double_b
  store double %double_sum, ptr %out
  ret void
float:
  %float_a = load float, ptr %a
  %float_b = load float, ptr %b
  %float_sum = fadd float %float_a, %float_b
  store float %float_sum, ptr %out
  ret void
array:
  %array_sum = call ptr @gs_array_sum(ptr %object_a, ptr %object_b, i32 %site)
  store ptr %array_sum, ptr %out
  ret void
tracked:
  %number_a = call double @gs_tracked_value(ptr %object_a, i32 %site)
  %number_b = call double @gs_tracked_value(ptr %object_b, i32 %site)
  %wide = fadd double %number_a, %number_b
  %narrow = fptrunc double %wide to float
  %rounded = fpext float %narrow to double
  %is_float = icmp eq i8 %code, $CODE_TRACKED_FLOAT
  %number = select i1 %is_float, double %rounded, double %wide
  %box = call ptr @gs_track(double %number, ptr null, i32 %site)
  store ptr %box, ptr %out
  ret void
}
