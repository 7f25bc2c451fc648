template <class T> struct Array {
  long count = 0, room = 0;
  T *at = nullptr;
  Array() {}
  Array(const Array &other) { *this = other; }
  Array(Array &&other) : count(other.count), room(other.room), at(other.at) { other.at = nullptr; }
  ~Array() { delete[] at; }
  void operator=(const Array &other) {
    reserve(other.count);
    for (long i = 0; i < other.count; i++) at[i] = other.at[i];
    count = other.count;
  }
  void reserve(long wanted) {
    if (wanted <= room) return;
    room = wanted > 2 * room ? wanted : 2 * room;
    T *moved = new T[room];
    for (long i = 0; i < count; i++) moved[i] = at[i];
    delete[] at;
    at = moved;
  }
};

template <class T> void append(Array<T> &a, T element) {
  a.reserve(a.count + 1);
  a.at[a.count++] = element;
}

template <class T> void extend(Array<T> &a, const Array<T> &tail) {
  a.reserve(a.count + tail.count);
  for (long i = 0; i < tail.count; i++) a.at[a.count++] = tail.at[i];
}

template <class T> void prepend(Array<T> &a, const Array<T> &head) {
  a.reserve(a.count + head.count);
  for (long i = a.count; i-- > 0;) a.at[i + head.count] = a.at[i];
  for (long i = 0; i < head.count; i++) a.at[i] = head.at[i];
  a.count += head.count;
}
