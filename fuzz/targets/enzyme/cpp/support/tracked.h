template <class T> struct Tracked {
  struct Box { long references; T value; } *box = nullptr;
  Tracked() {}
  explicit Tracked(T value) : box(new Box{1, value}) {}
  Tracked(const Tracked &other) : box(other.box) { if (box) box->references++; }
  void operator=(Tracked other) { Box *old = box; box = other.box; other.box = old; }
  ~Tracked() { if (box && --box->references == 0) delete box; }
  T value() const { return box->value; }
  Tracked operator-() const { return Tracked(-value()); }
#define ARITHMETIC(op) \
  Tracked operator op(const Tracked &b) const { return Tracked(value() op b.value()); } \
  void operator op##=(const Tracked &b) { *this = *this op b; }
  ARITHMETIC(+) ARITHMETIC(-) ARITHMETIC(*) ARITHMETIC(/)
#define COMPARISON(op) bool operator op(const Tracked &b) const { return value() op b.value(); }
  COMPARISON(<) COMPARISON(<=) COMPARISON(>) COMPARISON(>=) COMPARISON(==) COMPARISON(!=)
};

template <class T> Tracked<T> stop(Tracked<T> a) { return Tracked<T>(stop(a.value())); }
