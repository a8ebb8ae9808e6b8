#include "reference/sums.h"

#include <math.h>

#include "reference/exponentials.h"
#include "reference/operation.h"

// Pairwise, so that error grows with the logarithm of the count.
double estimate_sum(const double *terms, size_t count) { // NOLINT(misc-no-recursion)
  enum { LANES = 8, LEAF = 32 * LANES };
  if (count > LEAF) {
    return estimate_sum(terms, count / 2) + estimate_sum(terms + count / 2, count - count / 2);
  }
  double lanes[LANES] = {0};
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      lanes[lane] += terms[i + lane];
    }
  }
  double sum = 0;
  for (; i < count; i++) {
    sum += terms[i];
  }
  for (size_t lane = 0; lane < LANES && count >= LANES; lane++) {
    sum += lanes[lane];
  }
  return sum;
}

// Significands of one exponent add exactly as integers: 2^10 of them fit in 63 bits.
void exact_sum(mpfr_t total, const double *terms, size_t count) {
  enum { EXPONENTS = 2048, BATCH = 1024 };
  MPFR_DECL_INIT(addend, 64);
  mpfr_set_zero(total, 1);
  int64_t sums[EXPONENTS] = {0};
  for (size_t start = 0; start < count; start += BATCH) {
    uint16_t exponents[BATCH];
    const size_t batch = MIN(BATCH, count - start);
    for (size_t i = 0; i < batch; i++) {
      const uint64_t bits = bits_of_double(terms[start + i]);
      const uint16_t exponent = exponents[i] = bits >> 52 & (EXPONENTS - 1);
      const int64_t significand = (int64_t)(bits << 12 >> 12 | (uint64_t)(exponent != 0) << 52);
      if (exponent == EXPONENTS - 1) {
        mpfr_add_d(total, total, terms[start + i], MPFR_RNDN);
      } else {
        sums[exponent] += bits >> 63 ? -significand : significand;
      }
    }
    for (size_t i = 0; i < batch; i++) {
      if (sums[exponents[i]]) {
        mpfr_set_si_2exp(addend, sums[exponents[i]], MAX(exponents[i], 1) - 1075, MPFR_RNDN);
        mpfr_add(total, total, addend, MPFR_RNDN);
        sums[exponents[i]] = 0;
      }
    }
  }
}

// A long line is summed in buckets. With top its largest element, x - top = r - k / STEPS and
// |r| <= 2^-9, the sum is e^top times that of e^(-k / STEPS) (count_k + the sum of e^r - 1).
enum { LONGEST_DIRECT_SUM = 128, STEPS = 256, WIDEST_GAP = 110 }; // 2^25 e^-110 < 2^-133

typedef struct {
  double count;
  double_double excess;
} bucket;

// e^r - 1 = r + r^2 / 2 + a rest below 2^-29. Only the rest is rounded, which costs under 2^-81.
static void add_to_bucket(bucket *restrict into, double r, double r_low) {
  const double high = (float)r; // its square is exact
  const double cubic =
      1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040))));
  const double_double leading = exact_addition(r, high * high / 2);
  const double small =
      (r - high) * (r + high) / 2 + leading.low + r_low * (1 + r * (1 + r * (0.5 + r * cubic)));
  const double_double sum = exact_addition(into->excess.high, leading.high);
  into->excess = exact_addition(sum.high, r * r * r * cubic + (small + sum.low + into->excess.low));
  into->count++;
}

// Horner's rule, from the smallest terms up.
static void add_up_buckets(mpfr_t total, const bucket *buckets, size_t count) {
  MPFR_DECL_INIT(ratio, EXACT_BITS);
  exact_exponential(ratio, -1.0 / STEPS, 0);
  mpfr_set_zero(total, 1);
  for (size_t k = count; k--;) {
    mpfr_mul(total, total, ratio, MPFR_RNDU);
    if (buckets[k].count > 0) {
      mpfr_add_d(total, total, buckets[k].excess.low, MPFR_RNDU);
      mpfr_add_d(total, total, buckets[k].excess.high, MPFR_RNDU);
      mpfr_add_d(total, total, buckets[k].count, MPFR_RNDU);
    }
  }
}

// The sum of e^(x - top).
static void sum_in_buckets(mpfr_t total, const double *x, size_t count, double top,
                           size_t skipped) {
  g_autofree bucket *buckets = g_new0(bucket, WIDEST_GAP * STEPS + 1);
  size_t used = 0;
  bool has_more = false;
  for (size_t i = 0; i < count; i++) {
    const double_double difference = exact_addition(x[i], -top);
    if (i != skipped && difference.high >= -WIDEST_GAP) {
      const size_t k = (size_t)(int)(0.5 - difference.high * STEPS);
      add_to_bucket(&buckets[k], difference.high + (double)(int)k / STEPS, difference.low);
      used = MAX(used, k + 1);
    } else {
      has_more |= i != skipped && isfinite(x[i]);
    }
  }
  add_up_buckets(total, buckets, used);
  if (has_more) {
    mpfr_nextabove(total);
  }
}

static double maximum_without(const double *x, size_t count, size_t skipped) {
  if (skipped >= count) {
    return line_maximum(x, count);
  }
  const double sides[] = {line_maximum(x, skipped),
                          line_maximum(x + skipped + 1, count - skipped - 1)};
  return line_maximum(sides, 2);
}

void exact_exponential_sum(mpfr_t total, const double *x, size_t count, double shift,
                           size_t skipped) {
  MPFR_DECL_INIT(term, EXACT_BITS);
  if (count <= LONGEST_DIRECT_SUM) {
    mpfr_set_zero(total, 1);
    for (size_t i = 0; i < count; i++) {
      exact_exponential(term, x[i], shift);
      if (i != skipped) {
        mpfr_add(total, total, term, MPFR_RNDU);
      }
    }
    return;
  }
  const double top = maximum_without(x, count, skipped);
  mpfr_set_ui(total, 1, MPFR_RNDN);
  if (isfinite(top)) {
    sum_in_buckets(total, x, count, top, skipped);
  }
  exact_exponential(term, top, shift);
  mpfr_mul(total, total, term, MPFR_RNDU);
  if (shift == -INFINITY && line_minimum(x, count) == -INFINITY) {
    mpfr_set_nan(total);
  }
}
