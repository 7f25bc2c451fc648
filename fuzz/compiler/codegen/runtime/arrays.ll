; Copy-on-write arrays. The payload is the count, the capacity, then the elements. Null is the empty array.

; An array whose elements the caller must store.
define ptr @gs_array(ptr %layout, i64 %count, ptr %storage, i32 %site) {
  %stride = load i64, ptr %layout
  %element_bytes = mul i64 %stride, %count
  %bytes = add i64 %element_bytes, 16
  %array = call ptr @allocate(ptr %layout, i64 %bytes, i64 $ARRAY, ptr %storage, i32 %site)
  call void @set_field(ptr %array, i64 48, i64 %count)
  call void @set_field(ptr %array, i64 56, i64 %count)
  ret ptr %array
}

define ptr @gs_allocate_array(i64 %count, ptr %layout, i32 %site) {
  %array = call ptr @gs_array(ptr %layout, i64 %count, ptr null, i32 %site)
  ret ptr %array
}

define i64 @gs_element_size(ptr %layout, i32 %site) {
  %size = load i64, ptr %layout
  %empty = icmp eq i64 %size, 0
  %at_least_one = select i1 %empty, i64 1, i64 %size
  ret i64 %at_least_one
}

define i64 @gs_size_hint(ptr %array, i32 %site) {
  %count = call i64 @gs_count(ptr %array, i32 %site)
  %empty = icmp eq i64 %count, 0
  br i1 %empty, label %none, label %some
none:
  ret i64 0
some:
  %layout = load ptr, ptr %array
  %element_size = call i64 @gs_element_size(ptr %layout, i32 %site)
  %bytes = mul i64 %count, %element_size
  ret i64 %bytes
}

define i64 @gs_count(ptr %array, i32 %site) {
  %null = icmp eq ptr %array, null
  br i1 %null, label %empty, label %look
look:
  %payload = call ptr @gs_open(ptr %array, i32 %site)
  %count = load i64, ptr %payload
  ret i64 %count
empty:
  ret i64 0
}

define internal ptr @element_at(ptr %array, i64 %index) {
  %layout = load ptr, ptr %array
  %stride = load i64, ptr %layout
  %offset = mul i64 %stride, %index
  %first = getelementptr i8, ptr %array, i64 64
  %address = getelementptr i8, ptr %first, i64 %offset
  ret ptr %address
}

; Traps out of range, as Swift does.
define ptr @gs_element(ptr %array, i64 %index, i32 %site) {
  %count = call i64 @gs_count(ptr %array, i32 %site)
  %inside = icmp ult i64 %index, %count
  br i1 %inside, label %found, label %trap
found:
  %address = call ptr @element_at(ptr %array, i64 %index)
  ret ptr %address
trap:
  call void @llvm.trap()
  unreachable
}

define internal void @visit_elements(ptr %array, ptr %action, i32 %site) {
start:
  %layout = load ptr, ptr %array
  %count = call i64 @field(ptr %array, i64 48)
  br label %test
test:
  %index = phi i64 [0, %start], [%next, %element]
  %more = icmp ult i64 %index, %count
  br i1 %more, label %element, label %done
element:
  %address = call ptr @element_at(ptr %array, i64 %index)
  call void @visit(ptr %address, ptr %layout, ptr %action, i32 %site)
  %next = add i64 %index, 1
  br label %test
done:
  ret void
}

; Copy `extent` elements into fresh storage, if both arrays reach that far.
define void @gs_copy_elements(ptr %target, i64 %at, ptr %source, i64 %from, i64 %extent, i32 %site) {
start:
  br label %test
test:
  %done_so_far = phi i64 [0, %start], [%next, %element]
  %more = icmp slt i64 %done_so_far, %extent
  br i1 %more, label %bounds, label %done
bounds:
  %source_index = add i64 %from, %done_so_far
  %target_index = add i64 %at, %done_so_far
  %source_count = call i64 @gs_count(ptr %source, i32 %site)
  %target_count = call i64 @gs_count(ptr %target, i32 %site)
  %in_source = icmp ult i64 %source_index, %source_count
  %in_target = icmp ult i64 %target_index, %target_count
  %inside = and i1 %in_source, %in_target
  br i1 %inside, label %element, label %overrun
overrun:
  %overrun_array = select i1 %in_target, ptr %source, ptr %target
  call void @stop(i64 $OVERRUN, ptr %overrun_array, i32 %site)
  unreachable
element:
  %layout = load ptr, ptr %source
  %old = call ptr @element_at(ptr %source, i64 %source_index)
  %new = call ptr @element_at(ptr %target, i64 %target_index)
  call void @move(ptr %new, ptr %old, ptr %layout)
  call void @gs_retain_all(ptr %new, ptr %layout, i32 %site)
  %next = add i64 %done_so_far, 1
  br label %test
done:
  ret void
}

; Consume an array, and give one with the same elements, no other owner, and room for `spare` more.
define internal ptr @make_unique(ptr %array, i64 %spare, ptr %layout, i32 %site) {
  %count = call i64 @gs_count(ptr %array, i32 %site)
  %needed = add i64 %count, %spare
  %null = icmp eq ptr %array, null
  br i1 %null, label %copy, label %look
look:
  %references = call i64 @field(ptr %array, i64 8)
  %capacity = call i64 @field(ptr %array, i64 56)
  %unique = icmp eq i64 %references, 1
  %fits = icmp ule i64 %needed, %capacity
  %usable = and i1 %unique, %fits
  br i1 %usable, label %keep, label %copy
keep:
  ret ptr %array
copy:
  %growth = mul i64 %count, %spare  ; doubling, so that appends take constant time on average
  %room = add i64 %needed, %growth
  %fresh = call ptr @gs_array(ptr %layout, i64 %room, ptr null, i32 %site)
  call void @set_field(ptr %fresh, i64 48, i64 %count)
  call void @gs_copy_elements(ptr %fresh, i64 0, ptr %array, i64 0, i64 %count, i32 %site)
  call void @gs_release(ptr %array, i32 %site)
  ret ptr %fresh
}

define ptr @gs_append(ptr %array, ptr %element, ptr %layout, i32 %site) {
  %grown = call ptr @make_unique(ptr %array, i64 1, ptr %layout, i32 %site)
  %count = call i64 @field(ptr %grown, i64 48)
  %address = call ptr @element_at(ptr %grown, i64 %count)
  call void @move(ptr %address, ptr %element, ptr %layout)
  %more = add i64 %count, 1
  call void @set_field(ptr %grown, i64 48, i64 %more)
  ret ptr %grown
}

define ptr @gs_set_element(ptr %array, i64 %index, ptr %element, ptr %layout, i32 %site) {
  %unique = call ptr @make_unique(ptr %array, i64 0, ptr %layout, i32 %site)
  %address = call ptr @gs_element(ptr %unique, i64 %index, i32 %site)
  call void @gs_release_all(ptr %address, ptr %layout, i32 %site)
  call void @move(ptr %address, ptr %element, ptr %layout)
  ret ptr %unique
}

define ptr @gs_concatenate(ptr %left, ptr %right, i32 %site) {
  %left_count = call i64 @gs_count(ptr %left, i32 %site)
  %right_count = call i64 @gs_count(ptr %right, i32 %site)
  %count = add i64 %left_count, %right_count
  %none = icmp eq i64 %count, 0
  br i1 %none, label %empty, label %join
empty:
  ret ptr null
join:
  %left_empty = icmp eq i64 %left_count, 0
  %model = select i1 %left_empty, ptr %right, ptr %left
  %layout = load ptr, ptr %model
  %joined = call ptr @gs_array(ptr %layout, i64 %count, ptr null, i32 %site)
  call void @gs_copy_elements(ptr %joined, i64 0, ptr %left, i64 0, i64 %left_count, i32 %site)
  call void @gs_copy_elements(ptr %joined, i64 %left_count, ptr %right, i64 0, i64 %right_count, i32 %site)
  ret ptr %joined
}

; The rest are for tangents, of which the empty array is the zero.

define ptr @gs_array_sum(ptr %left, ptr %right, i32 %site) {
start:
  %count = call i64 @gs_count(ptr %left, i32 %site)
  %right_count = call i64 @gs_count(ptr %right, i32 %site)
  %left_zero = icmp eq i64 %count, 0
  %right_zero = icmp eq i64 %right_count, 0
  %either_zero = or i1 %left_zero, %right_zero
  br i1 %either_zero, label %other, label %allocate
other:
  %kept = select i1 %left_zero, ptr %right, ptr %left
  call void @gs_retain(ptr %kept, i32 %site)
  ret ptr %kept
allocate:
  %layout = load ptr, ptr %left
  %sum = call ptr @gs_array(ptr %layout, i64 %count, ptr null, i32 %site)
  br label %element
element:
  %index = phi i64 [0, %allocate], [%next, %element]
  %out = call ptr @element_at(ptr %sum, i64 %index)
  %a = call ptr @element_at(ptr %left, i64 %index)
  %b = call ptr @gs_element(ptr %right, i64 %index, i32 %site)
  call void @gs_sum(ptr %out, ptr %a, ptr %b, ptr %layout, i32 %site)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %element, label %done
done:
  ret ptr %sum
}

; Consume a tangent, and give it as `count` elements even if it is zero.
define ptr @gs_spell_out(ptr %array, i64 %count, ptr %layout, i32 %site) {
  %present = call i64 @gs_count(ptr %array, i32 %site)
  %missing = icmp ult i64 %present, %count
  %zero = icmp eq i64 %present, 0
  %fill = and i1 %zero, %missing
  br i1 %fill, label %allocate, label %keep
keep:
  ret ptr %array
allocate:
  call void @gs_release(ptr %array, i32 %site)
  %zeros = call ptr @gs_array(ptr %layout, i64 %count, ptr null, i32 %site)
  br label %element
element:
  %index = phi i64 [0, %allocate], [%next, %element]
  %address = call ptr @element_at(ptr %zeros, i64 %index)
  call void @gs_zero(ptr %address, ptr %layout, i32 %site)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %element, label %done
done:
  ret ptr %zeros
}

define ptr @gs_add_to_element(ptr %array, i64 %count, i64 %index, ptr %addend, ptr %layout, i32 %site) {
  %size = load i64, ptr %layout
  %sum = alloca i8, i64 %size, align 8
  %spelled = call ptr @gs_spell_out(ptr %array, i64 %count, ptr %layout, i32 %site)
  %old = call ptr @gs_element(ptr %spelled, i64 %index, i32 %site)
  call void @gs_sum(ptr %sum, ptr %old, ptr %addend, ptr %layout, i32 %site)
  %changed = call ptr @gs_set_element(ptr %spelled, i64 %index, ptr %sum, ptr %layout, i32 %site)
  ret ptr %changed
}

define void @gs_element_or_zero(ptr %array, i64 %index, ptr %target, ptr %layout, i32 %site) {
  %count = call i64 @gs_count(ptr %array, i32 %site)
  %is_zero = icmp eq i64 %count, 0
  br i1 %is_zero, label %zero, label %copy
zero:
  call void @gs_zero(ptr %target, ptr %layout, i32 %site)
  ret void
copy:
  %address = call ptr @gs_element(ptr %array, i64 %index, i32 %site)
  call void @move(ptr %target, ptr %address, ptr %layout)
  call void @gs_retain_all(ptr %target, ptr %layout, i32 %site)
  ret void
}

define ptr @gs_slice_or_zero(ptr %array, i64 %start, i64 %extent, i32 %site) {
  %count = call i64 @gs_count(ptr %array, i32 %site)
  %is_zero = icmp eq i64 %count, 0
  %is_empty = icmp eq i64 %extent, 0
  %nothing = or i1 %is_zero, %is_empty
  br i1 %nothing, label %zero, label %copy
zero:
  ret ptr null
copy:
  %layout = load ptr, ptr %array
  %slice = call ptr @gs_array(ptr %layout, i64 %extent, ptr null, i32 %site)
  call void @gs_copy_elements(ptr %slice, i64 0, ptr %array, i64 %start, i64 %extent, i32 %site)
  ret ptr %slice
}

define ptr @gs_drop_last(ptr %array, i32 %site) {
  %count = call i64 @gs_count(ptr %array, i32 %site)
  %is_zero = icmp eq i64 %count, 0
  br i1 %is_zero, label %keep, label %drop
keep:
  ret ptr %array
drop:
  %layout = load ptr, ptr %array
  %unique = call ptr @make_unique(ptr %array, i64 0, ptr %layout, i32 %site)
  %fewer = sub i64 %count, 1
  %last = call ptr @element_at(ptr %unique, i64 %fewer)
  call void @gs_release_all(ptr %last, ptr %layout, i32 %site)
  call void @set_field(ptr %unique, i64 48, i64 %fewer)
  ret ptr %unique
}
