template <class T> T __enzyme_ignore_derivatives(T);

double stop(double a) { return __enzyme_ignore_derivatives(a); }
float stop(float a) { return __enzyme_ignore_derivatives(a); }
long stop(long a) { return a; }
bool stop(bool a) { return a; }

double root(double a) { return __builtin_sqrt(a); }
float root(float a) { return __builtin_sqrtf(a); }

double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

template <class T> T smaller(T a, T b) { return b < a ? b : a; }

template <class T> T larger(T a, T b) { return b >= a ? b : a; }

template <class T> T magnitude(T a) { return a < T(0) ? -a : a; }

template <class T> struct Conforming {};
