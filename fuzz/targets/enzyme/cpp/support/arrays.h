template <class T, class... Elements> Array<T> listed(Elements... elements) {
  Array<T> a;
  (append<T>(a, elements), ...);
  return a;
}

template <class T> Array<T> joined(const Array<T> &head, Array<T> tail) {
  prepend(tail, head);
  return tail;
}

template <class T> Array<T> stop(Array<T> a) {
  for (long i = 0; i < a.count; i++) a.at[i] = stop(a.at[i]);
  return a;
}
