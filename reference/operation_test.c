// Holds each operation's filter to MPFR.
#include <float.h>
#include <math.h>

#include "reference/bounds.h"
#include "reference/exponentials.h"
#include "reference/sums.h"
#include "reference/ulp.h"

// Where an element's bound is amplified, so may the filter's error be.
static void compare(dataset *data, size_t output, size_t index, double amplification) {
  const element_type *type = dataset_output_type(data, output);
  const double estimate = data->estimate[output][index];
  MPFR_DECL_INIT(exact, EXACT_BITS);
  dataset_exact(data, output, index, exact);
  if (amplification < 0) {
    return;
  }
  g_assert_cmpint(isnan(estimate) != 0, ==, mpfr_nan_p(exact) != 0);
  if (fabs(estimate) > 2 * type->highest || isinf(estimate)) {
    g_assert_cmpfloat(ulp_error(type, estimate * INFINITY, exact), ==, 0);
  } else if (!isnan(estimate)) {
    g_assert_true(amplification > 1 || data->params.count ||
                  (estimate == 0) == (mpfr_zero_p(exact) != 0));
    mpfr_sub_d(exact, exact, estimate, MPFR_RNDN);
    mpfr_div_d(exact, exact, type_spacing(type, estimate), MPFR_RNDN);
    const double error =
        mpfr_get_d(exact, MPFR_RNDN) - (data->residual[output] ? data->residual[output][index] : 0);
    g_assert_cmpfloat(fabs(error), <, filter_margin(type) / 2 * fmax(amplification, 1));
  }
}

static void compare_on(const operation *op, type_pair types, const pattern *source, shape extents,
                       size_t step) {
  random_source random = {.seed = (uint32_t)g_test_rand_int()};
  g_autofree char *text =
      op->sample_params && g_test_rand_bit() ? op->sample_params(&random, types) : NULL;
  parameters params;
  g_assert_null(operation_parse_params(op, text, types, &params));
  g_autoptr(dataset) data = dataset_new(op, types, &params, &extents, 1, NULL);
  dataset_generate(data, 0, source, random.seed);
  dataset_estimate(data);
  for (size_t output = 0; output < op->output_count; output++) {
    const size_t count = dataset_output_count(data, output);
    g_autofree double *bounds = g_new(double, count);
    element_bounds(
        data, (line_bounds){.claim = &(ulpb_claim){.max_ulp = 1}, .output = output, .ulps = bounds},
        0, count, data->estimate[output]);
    for (size_t i = 0; i < count; i += step) {
      compare(data, output, i, op->scales_error ? bounds[i] : 1);
    }
  }
}

static void filter_agrees_with_mpfr(const void *pointer) {
  const operation *op = pointer;
  static const char *const TYPES[] = {"f32", "f64", "f16"};
  for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
    const type_pair types = {type_named(TYPES[i]), type_named(TYPES[i])};
    for (const pattern *each = op->patterns; each->name && op->takes(types); each++) {
      compare_on(op, types, each, (shape){2, {20, 1}}, 1);
      compare_on(op, types, each, (shape){2, {op->along_axis ? 12 : 2, 37}}, 1);
      if (each->wears_sum) {
        compare_on(op, types, each, (shape){2, {1, 100003}}, 9973);
      }
    }
  }
}

// The filter has shortcuts for runs of tiny and of huge inputs, as a sweep meets them.
static void filter_agrees_on_runs(void) {
  const element_type *f32 = type_named("f32");
  g_autoptr(dataset) data =
      dataset_new(operation_named("exp"), (type_pair){f32, f32}, NULL, &(shape){1, {64}}, 0, NULL);
  for (uint64_t first = 0; first >> 32 == 0; first += 1 << 22) {
    for (uint32_t i = 0; i < 64; i++) {
      ((uint32_t *)data->input[0].elements)[i] = (uint32_t)first + 65521 * i;
    }
    dataset_estimate(data);
    for (size_t i = 0; i < 64; i += 7) {
      compare(data, 0, i, 1);
    }
  }
}

static void sum_in_buckets_agrees_with_each_exponential(void) {
  enum { LENGTH = 300, BITS = 3 * EXACT_BITS };
  double x[LENGTH];
  MPFR_DECL_INIT(quick, EXACT_BITS);
  MPFR_DECL_INIT(slow, BITS);
  MPFR_DECL_INIT(term, EXACT_BITS);
  for (const pattern *each = LOGIT_PATTERNS; each->name; each++) {
    pattern_fill(each, 1, (draw){.type = type_named("f64"), .length = LENGTH, .lines = 1}, x);
    const double peak = line_maximum(x, LENGTH);
    const size_t skipped = (size_t)(each - LOGIT_PATTERNS) % 2 ? 0 : SIZE_MAX;
    exact_exponential_sum(quick, x, LENGTH, peak, skipped);
    mpfr_set_zero(slow, 1);
    for (size_t i = skipped ? 0 : 1; i < LENGTH; i++) {
      exact_exponential(term, x[i], peak);
      mpfr_add(slow, slow, term, MPFR_RNDN);
    }
    g_assert_cmpint(mpfr_nan_p(quick), ==, mpfr_nan_p(slow));
    if (mpfr_cmp_d(slow, DBL_MIN) > 0) {
      mpfr_reldiff(slow, slow, quick, MPFR_RNDN);
      g_assert_cmpfloat(fabs(mpfr_get_d(slow, MPFR_RNDN)), <, 0x1p-80);
    }
  }
}

// Which side of a power of two a result is on depends on these.
static void long_sums_keep_tiny_terms(void) {
  double x[1025] = {-INFINITY};
  MPFR_DECL_INIT(total, 640);
  exact_exponential_sum(total, x, G_N_ELEMENTS(x), 0, SIZE_MAX);
  g_assert_cmpint(mpfr_cmp_ui(total, 1024), ==, 0);
  x[0] = -500;
  exact_exponential_sum(total, x, G_N_ELEMENTS(x), 0, SIZE_MAX);
  g_assert_cmpint(mpfr_cmp_ui(total, 1024), >, 0);
  for (size_t i = 0; i < G_N_ELEMENTS(x); i++) {
    x[i] = i == 500 ? 0x1p-298 : (i < 513 ? 0x1.fffffffffffffp250 : -0x1.fffffffffffffp250);
  }
  exact_sum(total, x, G_N_ELEMENTS(x));
  g_assert_cmpint(mpfr_cmp_d(total, 0x1p-298), ==, 0);
}

static void assert_defect(operation op, const char *words) {
  op.name = "toy";
  g_assert_nonnull(operation_defect(&op));
  g_assert_nonnull(strstr(operation_defect(&op), words));
}

static void limits_are_checked(void) {
  operation op = *operation_named("log");
  g_assert_cmpstr(operation_defect(&op), ==, "its name is taken");
  op.outputs[0].type_name = "f31";
  assert_defect(op, "type is unknown");
  op.inputs[0].extent = EXTENT_ALONG_AXIS;
  assert_defect(op, "needs an axis");
  g_auto(GStrv) names =
      g_strsplit("a b c d e f g h i j k l m n o p q r s t u v w x y z A B", " ", -1);
  op.param_names = (const char *const *)names;
  assert_defect(op, "more parameters");
  op.optional_count = 4;
  op.output_count = 3;
  assert_defect(op, "more operands");
}

// A gate on one row must meet both kinds of mask, and no row may be masked whole.
static void timed_masks_are_heavy_and_varied(void) {
  enum { LENGTH = 1024 };
  const pattern *masked = pattern_named(TIMING_PATTERNS, "masked");
  for (size_t length = 1; length <= LENGTH; length *= 2) {
    for (size_t row = 0; row < 4; row++) {
      double x[LENGTH];
      pattern_fill(masked, 1,
                   (draw){.type = type_named("f32"), .line = row, .lines = 4, .length = length}, x);
      size_t infinite = 0;
      size_t finite = 0;
      for (size_t i = 0; i < length; i++) {
        infinite += x[i] == -INFINITY;
        finite += x[i] > -INFINITY && x[i] <= -1e4;
      }
      g_assert_cmpuint(infinite + finite, <, length);
      g_assert_true(length < LENGTH || row || (4 * infinite > 3 * length && finite));
    }
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (const operation *const *op = all_operations(); *op; op++) {
    g_autofree char *path = g_strconcat("/filter/", (*op)->name, NULL);
    if ((*op)->exact) {
      g_test_add_data_func(path, *op, filter_agrees_with_mpfr);
    }
  }
  g_test_add_func("/buckets", sum_in_buckets_agrees_with_each_exponential);
  g_test_add_func("/tiny_terms", long_sums_keep_tiny_terms);
  g_test_add_func("/limits", limits_are_checked);
  g_test_add_func("/runs", filter_agrees_on_runs);
  g_test_add_func("/timed_masks", timed_masks_are_heavy_and_varied);
  return g_test_run();
}
