template <class T> struct Array {
  long count = 0;
  T at[32];
  Array() {}
  Array(const Array &other) { *this = other; }
  void operator=(const Array &other) {
    for (long i = 0; i < other.count; i++) at[i] = other.at[i];
    count = other.count;
  }
};

template <class T> void append(Array<T> &a, T element) {
  if (a.count == 32) __builtin_trap();
  a.at[a.count++] = element;
}

template <class T> void extend(Array<T> &a, const Array<T> &tail) {
  for (long i = 0; i < tail.count; i++) append(a, tail.at[i]);
}

template <class T> void prepend(Array<T> &a, Array<T> head) {
  extend(head, a);
  a = head;
}
