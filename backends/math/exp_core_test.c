// Derives softmax's error bound from its exponential, as docs/kernels.md explains.
#include "backends/math/exp_core.h"

#include <glib.h>
#include <math.h>

// FEXPA's table holds 2^(j/64) correctly rounded. `verify` runs the instruction itself.
static vf32 fexpa_power(vf32 t) { return v_set((float)exp2((((vu32)t)[0] & 0x3fff) / 64.0 - 127)); }

static const exp_method EXP_FEXPA = {.entries = 64, .power = fexpa_power, .excess = excess_p2};

enum { BINS = 64 };

// The range of a term's relative error, in u, for each span of its significand in [1, 2).
typedef struct {
  double least[BINS], most[BINS];
} error_ranges;

static error_ranges measure(const exp_method *method) {
  const vf32 anchor = v_set(exp_anchor(method, 0));
  const double factor = exp_scaled(method, v_set(0), anchor)[0];
  error_ranges ranges = {0};
  for (int i = 0; i < 1 << 23; i++) {
    const float x = (float)(g_test_rand_double_range(-1, 1) * (i % 2 ? 1 : 80));
    const double term = exp_scaled(method, v_set(x), anchor)[0];
    const double error = (term / (factor * exp((double)x)) - 1) * 0x1p24;
    const int bin = (int)((2 * frexp(term, &(int){0}) - 1) * BINS);
    ranges.least[bin] = fmin(ranges.least[bin], error);
    ranges.most[bin] = fmax(ranges.most[bin], error);
  }
  return ranges;
}

static double significand_of(int bin) { return 1 + (bin + 0.5) / BINS; }

// The worst error, in one direction, of two terms and their rounded sum.
static double worst_pair(const double error[BINS], double sign) {
  double worst = 0;
  for (int i = 0; i < BINS * BINS * 26; i++) {
    const int first = i % BINS;
    const int second = i / BINS % BINS;
    const double a = significand_of(first);
    const double b = ldexp(significand_of(second), -(i / BINS / BINS));
    const double rounding = a + b < 2 ? 1 : 2;
    worst = fmax(worst, (sign * (a * error[first] + b * error[second]) + rounding) / (a + b));
  }
  return worst;
}

// In ULP: the term, the sum, the reciprocal and the last rounding. ULP are narrowest for a result
// just below a power of two, where the reciprocal of a term with significand m rounds by m/2 u.
static double bound(const exp_method *method, double further_additions) {
  const error_ranges ranges = measure(method);
  double too_high = 0;
  double too_low = 0;
  for (int bin = 0; bin < BINS; bin++) {
    too_high = fmax(too_high, ranges.most[bin] + significand_of(bin) / 2);
    too_low = fmax(too_low, -ranges.least[bin] + significand_of(bin) / 2);
  }
  const double ulp =
      0.5 + further_additions +
      fmax(too_high + worst_pair(ranges.least, -1), too_low + worst_pair(ranges.most, 1));
  g_test_message("bound: %.2f ULP", ulp);
  return ulp;
}

static void table_of_eight_in_fours(void) {
  g_assert_cmpfloat(bound(&EXP_LUT8_P3_IN_PROPORTION, 1), <, 6);
}
static void degree_six_in_fours(void) { g_assert_cmpfloat(bound(&EXP_P6, 1), <, 6); }
static void fexpa_in_pairs(void) { g_assert_cmpfloat(bound(&EXP_FEXPA, 0), <, 6); }
// `fast` adds runs of four sums, and takes ln 2 as one float over the 126 octaves of its results.
static void runs_with_a_rough_ln2(void) {
  const double further = 1 + 3 + 126 * LN2_EXCESS * 0x1p24;
  g_assert_cmpfloat(bound(&EXP_LUT8_P3_IN_PROPORTION, further), <, 16);
  g_assert_cmpfloat(bound(&EXP_FEXPA, further), <, 16);
}
static void plain_table_would_not_do(void) { g_assert_cmpfloat(bound(&EXP_LUT8_P3, 1), >, 6); }

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/budget/table_of_eight_in_fours", table_of_eight_in_fours);
  g_test_add_func("/budget/degree_six_in_fours", degree_six_in_fours);
  g_test_add_func("/budget/fexpa_in_pairs", fexpa_in_pairs);
  g_test_add_func("/budget/runs_with_a_rough_ln2", runs_with_a_rough_ln2);
  g_test_add_func("/budget/plain_table_would_not_do", plain_table_would_not_do);
  return g_test_run();
}
