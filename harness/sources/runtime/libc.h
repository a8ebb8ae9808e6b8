// The part of the C library that a source gets under Bochs and on Hexagon, which have none. On
// Hexagon this one file stands for <math.h>, <string.h>, <cmath> and the rest.
#ifndef ULPBENCH_LIBC_H
#define ULPBENCH_LIBC_H

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define M_E 2.718281828459045235
#define M_LOG2E 1.442695040888963407
#define M_LOG10E 0.434294481903251828
#define M_LN2 0.693147180559945309
#define M_LN10 2.302585092994045684
#define M_PI 3.141592653589793238
#define M_PI_2 1.570796326794896619
#define M_PI_4 0.785398163397448310
#define M_1_PI 0.318309886183790672
#define M_2_PI 0.636619772367581343
#define M_2_SQRTPI 1.128379167095512574
#define M_SQRT2 1.414213562373095049
#define M_SQRT1_2 0.707106781186547524
#define EDOM 33
#define ERANGE 34
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

#define errno (*__errno_location())
#define alloca __builtin_alloca

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

// libm.c defines these, as double and as float.
// clang-format off
#define ULPB_MATH_OF_ONE(X) \
  X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(tanh) X(sinh) X(cosh) \
  X(erf) X(erfc) X(sqrt) X(fabs) X(floor) X(ceil) X(trunc) X(round) X(rint) X(nearbyint)
// clang-format on
#define ULPB_MATH_OF_TWO(X) X(fmax) X(fmin) X(copysign)

// These are only declared, so that the functions around a kernel compile.
#define ULPB_MISSING_OF_ONE(X)                                                                     \
  X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(asinh) X(acosh) X(atanh) X(cbrt) X(lgamma)
#define ULPB_MISSING_OF_TWO(X) X(atan2) X(hypot) X(fmod) X(nextafter)

#define ULPB_DECLARE_OF_ONE(name)                                                                  \
  double name(double x);                                                                           \
  float name##f(float x);
#define ULPB_DECLARE_OF_TWO(name)                                                                  \
  double name(double x, double y);                                                                 \
  float name##f(float x, float y);

#ifdef __cplusplus
extern "C" {
#endif

typedef float float_t;
typedef double double_t;
typedef struct ulpb_file FILE;
extern FILE *stdout, *stderr;

ULPB_MATH_OF_ONE(ULPB_DECLARE_OF_ONE)
ULPB_MISSING_OF_ONE(ULPB_DECLARE_OF_ONE)
ULPB_MATH_OF_TWO(ULPB_DECLARE_OF_TWO)
ULPB_MISSING_OF_TWO(ULPB_DECLARE_OF_TWO)
ULPB_DECLARE_OF_TWO(pow) // only powf is defined
double fma(double a, double b, double c);
float fmaf(float a, float b, float c);
double ldexp(double x, int power);
float ldexpf(float x, int power);
double scalbn(double x, int power);
float scalbnf(float x, int power);
double frexp(double x, int *power);
float frexpf(float x, int *power);
long lrint(double x);
long lrintf(float x);
long lround(double x);
long lroundf(float x);

void *memcpy(void *to, const void *from, size_t bytes);
void *memmove(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);
int memcmp(const void *a, const void *b, size_t bytes);
size_t strlen(const char *text);
int strcmp(const char *a, const char *b);

void *malloc(size_t bytes);
void *calloc(size_t count, size_t bytes);
void *realloc(void *block, size_t bytes);
void *aligned_alloc(size_t alignment, size_t bytes);
int posix_memalign(void **block, size_t alignment, size_t bytes);
void free(void *block);
int abs(int x);
long labs(long x);
int rand(void);
__attribute__((noreturn)) void abort(void);
__attribute__((noreturn)) void exit(int status);
int *__errno_location(void);

// They print nothing.
int printf(const char *format, ...);
int fprintf(FILE *file, const char *format, ...);
int puts(const char *text);
int fputs(const char *text, FILE *file);
int fflush(FILE *file);

#ifdef __cplusplus
}

#define ULPB_IN_STD_OF_ONE(name)                                                                   \
  using ::name;                                                                                    \
  using ::name##f;                                                                                 \
  inline float name(float x) { return name##f(x); }
#define ULPB_IN_STD_OF_TWO(name)                                                                   \
  using ::name;                                                                                    \
  using ::name##f;                                                                                 \
  inline float name(float x, float y) { return name##f(x, y); }
#define ULPB_CLASSIFIER(name)                                                                      \
  template <class T> bool name(T x) { return __builtin_##name(x); }                                \
  namespace std {                                                                                  \
  using ::name;                                                                                    \
  }

ULPB_CLASSIFIER(isnan)
ULPB_CLASSIFIER(isinf)
ULPB_CLASSIFIER(isfinite)
ULPB_CLASSIFIER(isnormal)
ULPB_CLASSIFIER(signbit)

namespace std {
ULPB_MATH_OF_ONE(ULPB_IN_STD_OF_ONE)
ULPB_MISSING_OF_ONE(ULPB_IN_STD_OF_ONE)
ULPB_MATH_OF_TWO(ULPB_IN_STD_OF_TWO)
ULPB_MISSING_OF_TWO(ULPB_IN_STD_OF_TWO)
ULPB_IN_STD_OF_TWO(pow)
using ::abort, ::abs, ::fma, ::fmaf, ::free, ::ldexp, ::malloc, ::memcpy, ::memmove, ::memset;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::ptrdiff_t, ::size_t, ::uintptr_t;
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }
inline float fma(float a, float b, float c) { return fmaf(a, b, c); }
inline float ldexp(float x, int power) { return ldexpf(x, power); }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
} // namespace std
#else
#define isnan __builtin_isnan
#define isinf __builtin_isinf
#define isfinite __builtin_isfinite
#define isnormal __builtin_isnormal
#define signbit __builtin_signbit
#define static_assert _Static_assert
#endif

#endif
