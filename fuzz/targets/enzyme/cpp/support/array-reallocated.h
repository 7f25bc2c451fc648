template <class T> struct Array {
  long count = 0;
  T *at = nullptr;
  Array() {}
  Array(const Array &other) { *this = other; }
  Array(Array &&other) : count(other.count), at(other.at) { other.at = nullptr; }
  ~Array() { delete[] at; }
  void operator=(const Array &other) { remake(other.at, other.count, nullptr, 0); }
  void remake(const T *head, long heads, const T *tail, long tails) {
    T *made = new T[heads + tails];
    for (long i = 0; i < heads; i++) made[i] = head[i];
    for (long i = 0; i < tails; i++) made[heads + i] = tail[i];
    delete[] at;
    at = made;
    count = heads + tails;
  }
};

template <class T> void append(Array<T> &a, T element) { a.remake(a.at, a.count, &element, 1); }

template <class T> void extend(Array<T> &a, const Array<T> &tail) { a.remake(a.at, a.count, tail.at, tail.count); }

template <class T> void prepend(Array<T> &a, const Array<T> &head) { a.remake(head.at, head.count, a.at, a.count); }
