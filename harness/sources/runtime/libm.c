// Plain series in double. A float function rounds the double one, so it is within 0.501 ULP, and
// whatever a kernel loses beyond that is its own.
#include "libc.h"

#define WEAK __attribute__((weak))

// ln 2 in two parts. The first has 32 bits, so its multiples are exact.
static const double LN2_HIGH = 0x1.62e42feep-1;
static const double LN2_LOW = 0x1.a39ef35793c76p-33;

static const uint64_t FRACTION = ((uint64_t)1 << 52) - 1;

typedef union {
  double value;
  uint64_t bits;
} word;

static double two_to(int power) { return (word){.bits = (uint64_t)(power + 1023) << 52}.value; }
static int is_special(double x) { return x == 0 || !isfinite(x); }

WEAK double fabs(double x) { return __builtin_fabs(x); }
WEAK double copysign(double x, double y) { return __builtin_copysign(x, y); }
WEAK double fmax(double x, double y) { return x > y || isnan(y) ? x : y; }
WEAK double fmin(double x, double y) { return x < y || isnan(y) ? x : y; }

// For use in this file, since the user may define fabs and copysign.
static double size_of(double x) { return __builtin_fabs(x); }
static double signed_as(double x, double y) { return __builtin_copysign(x, y); }

static double nearest(double x) {
  return size_of(x) < 0x1p52 ? signed_as(size_of(x) + 0x1p52 - 0x1p52, x) : x;
}

static double below(double x) { return signed_as(nearest(x) - (nearest(x) > x), x); }

WEAK double rint(double x) { return nearest(x); }
WEAK double nearbyint(double x) { return nearest(x); }
WEAK double floor(double x) { return below(x); }
WEAK double ceil(double x) { return -below(-x); }
WEAK double trunc(double x) { return signed_as(below(size_of(x)), x); }

WEAK double round(double x) {
  const double whole = below(size_of(x));
  return signed_as(whole + (size_of(x) - whole >= 0.5), x);
}

// x = result * 2^power, with the result in [1/2, 1).
static double split(double x, int *power) {
  *power = 0;
  if (is_special(x)) {
    return x;
  }
  const int lift = size_of(x) < DBL_MIN ? 54 : 0;
  const word lifted = {.value = x * two_to(lift)};
  *power = (int)(lifted.bits >> 52 & 0x7ff) - 1022 - lift;
  return signed_as((word){.bits = (lifted.bits & FRACTION) | (uint64_t)1022 << 52}.value, x);
}

// Only the last product rounds.
static double scaled(double x, int power) {
  int own = 0;
  x = split(x, &own);
  const int64_t total = (int64_t)own + power;
  power = total > 2000 ? 2000 : (total < -2000 ? -2000 : (int)total);
  return x * two_to(power / 2) * two_to(power - power / 2);
}

WEAK double frexp(double x, int *power) { return split(x, power); }
WEAK double ldexp(double x, int power) { return scaled(x, power); }
WEAK double scalbn(double x, int power) { return scaled(x, power); }

// e^r - 1 for |r| <= 0.35, by Taylor's series.
static double small_expm1(double r) {
  static const double INVERSE[] = {1. / 14, 1. / 13, 1. / 12, 1. / 11, 1. / 10, 1. / 9,
                                   1. / 8,  1. / 7,  1. / 6,  1. / 5,  1. / 4,  1. / 3};
  double sum = 1;
  for (size_t i = 0; i < sizeof INVERSE / sizeof INVERSE[0]; i++) {
    sum = 1 + sum * r * INVERSE[i];
  }
  return r + r * r * sum / 2;
}

// e^(high + low), where `low` is small.
static double exponential(double high, double low) {
  if (!(size_of(high) < 800)) {
    return high < 0 ? 0 : high * INFINITY;
  }
  const double k = nearest(high * M_LOG2E);
  return scaled(1 + small_expm1(high - k * LN2_HIGH + (low - k * LN2_LOW)), (int)k);
}

// The upper 26 bits, whose product with another such number is exact.
static double upper_half(double x) {
  return (word){.bits = (word){.value = x}.bits >> 27 << 27}.value;
}

// e^(x * (high + low)), where `high` has 26 bits.
static double exponential_of_product(double x, double high, double low) {
  const double upper = isfinite(x) ? upper_half(x) : x;
  return exponential(upper * high, (x - upper) * high + x * low);
}

static double exponential_less_one(double x) {
  if (x == 0 || !(size_of(x) < 36)) {
    return x == 0 ? x : exponential(x, 0) - 1;
  }
  const double k = nearest(x * M_LOG2E);
  return small_expm1(x - k * LN2_HIGH - k * LN2_LOW) * two_to((int)k) + (two_to((int)k) - 1);
}

WEAK double exp(double x) { return exponential(x, 0); }
WEAK double expm1(double x) { return exponential_less_one(x); }
WEAK double exp10(double x) {
  return exponential_of_product(x, 0x1.26bb1bp+1, 0x1.76aaa2b05ba96p-24);
}

WEAK double exp2(double x) {
  return size_of(x) < 1100 ? scaled(1 + small_expm1((x - nearest(x)) * M_LN2), (int)nearest(x))
                           : exponential(x, 0);
}

// log x = power * ln 2 + result. With f = m - 1 and s = f / (m + 1), log m = 2 atanh s, which is
// f - s * (f - 2 s^2 / 3 - 2 s^4 / 5 - ...).
static double log_of_significand(double x, int *power) {
  double m = split(x, power);
  if (!(x > 0) || isinf(x)) {
    return x == 0 ? -INFINITY : (x < 0 ? NAN : x);
  }
  if (m < M_SQRT1_2) {
    m *= 2;
    --*power;
  }
  static const double TERMS[] = {2. / 23, 2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13,
                                 2. / 11, 2. / 9,  2. / 7,  2. / 5,  2. / 3};
  const double s = (m - 1) / (m + 1);
  double sum = 0;
  for (size_t i = 0; i < sizeof TERMS / sizeof TERMS[0]; i++) {
    sum = (sum + TERMS[i]) * s * s;
  }
  return m - 1 - s * (m - 1 - sum);
}

static double logarithm(double x) {
  int power = 0;
  const double rest = log_of_significand(x, &power);
  return power * LN2_HIGH + (rest + power * LN2_LOW);
}

WEAK double log(double x) { return logarithm(x); }
WEAK double log10(double x) { return logarithm(x) * M_LOG10E; }

WEAK double log2(double x) {
  int power = 0;
  const double rest = log_of_significand(x, &power);
  return power + rest * M_LOG2E;
}

// The second term restores what rounding 1 + x lost.
WEAK double log1p(double x) {
  const double sum = 1 + x;
  return sum == 1 ? x : logarithm(sum) + (is_special(sum) ? 0 : (x - (sum - 1)) / sum);
}

WEAK double tanh(double x) {
  const double e = exponential_less_one(2 * size_of(x));
  return signed_as(size_of(x) > 20 ? 1 : e / (e + 2), x);
}

// e^|x| / 2, which overflows only if it must.
static double half_exponential(double x) {
  return exponential(size_of(x) / 2, 0) / 2 * exponential(size_of(x) / 2, 0);
}

WEAK double sinh(double x) {
  const double e = exponential_less_one(size_of(x));
  return signed_as(size_of(x) > 700 ? half_exponential(x) : (e + e / (e + 1)) / 2, x);
}

WEAK double cosh(double x) {
  const double e = exponential(size_of(x), 0);
  return size_of(x) > 700 ? half_exponential(x) : (e + 1 / e) / 2;
}

static double gaussian(double x) {
  return exponential_of_product(-x, upper_half(x), x - upper_half(x));
}

// For |x| < 1: 2 / sqrt(pi) * e^(-x^2) * x * (1 + 2 x^2 / 3 * (1 + 2 x^2 / 5 * ...)).
static double small_erf(double x) {
  double sum = 1;
  for (int odd = 41; odd > 1; odd -= 2) {
    sum = 1 + sum * (2 * x * x) / odd;
  }
  return x * (M_2_SQRTPI * gaussian(x) * sum);
}

// For x >= 0.6: e^(-x^2) / sqrt(pi) over the even part of Laplace's continued fraction.
static double large_erfc(double x) {
  if (!(x < 28)) {
    return isnan(x) ? x : 0;
  }
  double tail = 0;
  for (int k = 6 + (int)(100 / (x * x)); k > 0; k--) {
    tail = k * (k - 0.5) / (x * x + 2 * k + 0.5 - tail);
  }
  return M_2_SQRTPI / 2 * x / (x * x + 0.5 - tail) * gaussian(x);
}

WEAK double erf(double x) {
  return size_of(x) < 1 ? small_erf(x) : signed_as(1 - large_erfc(size_of(x)), x);
}

WEAK double erfc(double x) {
  return x > -1 && x < 0.6 ? 1 - small_erf(x) : (x < 0 ? 2 - large_erfc(-x) : large_erfc(x));
}

WEAK float powf(float x, float y) {
  const int is_whole = nearest(y) == y;
  const int is_odd = is_whole && nearest(y / 2.) != y / 2.;
  if (y == 0 || x == 1 || (x == -1 && isinf(y))) {
    return 1;
  }
  if (x < 0 && isfinite(x) && !is_whole) {
    return NAN;
  }
  const double size = exponential(y * logarithm(size_of(x)), 0);
  return (float)(is_odd ? signed_as(size, x) : size);
}

#ifdef __hexagon__
// It has no instruction for the quotient or the root of doubles. Both are found bit by bit, with
// two bits to spare and a last one that says whether more follow.
static uint64_t significand_of(double x, int *power) {
  return ((word){.value = split(x, power)}.bits & FRACTION) | (FRACTION + 1);
}

// bits * 2^power, to nearest even. `bits` has at least 55.
static double rounded(uint64_t bits, int power) {
  int dropped = 11 - __builtin_clzll(bits);
  dropped = power + dropped < -1074 ? -1074 - power : dropped;
  if (dropped > 62) {
    return 0;
  }
  const uint64_t half = (uint64_t)1 << (dropped - 1);
  return scaled((double)((bits + half - 1 + (bits >> dropped & 1)) >> dropped), power + dropped);
}

double __hexagon_divdf3(double a, double b) {
  if (is_special(a) || is_special(b)) {
    const double inverse = b == 0 ? INFINITY : (isinf(b) ? 0 : (isnan(b) ? b : 1));
    return a * signed_as(inverse, b);
  }
  int a_power = 0;
  int b_power = 0;
  uint64_t rest = significand_of(a, &a_power);
  const uint64_t divisor = significand_of(b, &b_power);
  uint64_t quotient = 0;
  for (int bit = 0; bit < 58; bit++) {
    quotient = 2 * quotient + (rest >= divisor);
    rest = 2 * (rest >= divisor ? rest - divisor : rest);
  }
  return signed_as(rounded(quotient | (rest != 0), a_power - b_power - 57), a) * signed_as(1, b);
}

static double root_of(double x) {
  if (is_special(x) || x < 0) {
    return x < 0 ? NAN : x;
  }
  int power = 0;
  uint64_t rest = significand_of(x, &power);
  rest <<= 4 + !(power & 1); // x is now rest * 2^-56, in [1, 4), times an even power of 2
  uint64_t root = 0;
  for (uint64_t bit = (uint64_t)1 << 56; bit; bit >>= 1, rest *= 2) {
    if (rest >= 2 * root + bit) {
      rest -= 2 * root + bit;
      root += bit;
    }
  }
  return rounded(root | (rest != 0), ((power - 1) >> 1) - 56);
}

float __hexagon_sqrtf(float x) { return (float)root_of(x); }

float __extendhfsf2(uint16_t half) {
  const int power = half >> 10 & 31;
  const int fraction = half & 1023;
  const double size = power == 31 ? (fraction ? NAN : INFINITY)
                                  : (power ? 1024 + fraction : 2 * fraction) * two_to(power - 25);
  return (float)(half >> 15 ? -size : size);
}

uint16_t __truncdfhf2(double x) {
  int power = 0;
  split(size_of(x) < 0x1p-14 ? 0x1p-14 : x, &power);
  const int size = size_of(x) < 65520
                       ? (power + 13) * 1024 + (int)nearest(size_of(x) * two_to(11 - power))
                       : (isnan(x) ? 0x7e00 : 0x7c00);
  return (uint16_t)(size | (signbit(x) ? 0x8000 : 0));
}

uint16_t __truncsfhf2(float x) { return __truncdfhf2(x); }
WEAK float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
#else
static double root_of(double x) { return __builtin_sqrt(x); }

// Bochs has the instructions, whatever the source was compiled for.
#define WITH_FMA __attribute__((target("fma")))
WEAK WITH_FMA float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WEAK WITH_FMA double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
#endif

WEAK double sqrt(double x) { return root_of(x); }

// Names that stay ours if the user defines the double function.
#define KEEP(name) static __typeof__(name) own_##name __attribute__((alias(#name)));
#define FLOAT_OF_ONE(name)                                                                         \
  KEEP(name) WEAK float name##f(float x) { return (float)own_##name(x); }
#define FLOAT_OF_TWO(name)                                                                         \
  KEEP(name) WEAK float name##f(float x, float y) { return (float)own_##name(x, y); }
ULPB_MATH_OF_ONE(FLOAT_OF_ONE)
ULPB_MATH_OF_TWO(FLOAT_OF_TWO)

WEAK float frexpf(float x, int *power) { return (float)split(x, power); }
WEAK float ldexpf(float x, int power) { return (float)scaled(x, power); }
WEAK float scalbnf(float x, int power) { return (float)scaled(x, power); }
WEAK long lrint(double x) { return (long)nearest(x); }
WEAK long lrintf(float x) { return (long)nearest(x); }
WEAK long lround(double x) { return (long)own_round(x); }
WEAK long lroundf(float x) { return (long)own_round(x); }
