// Holds each operation's filter to MPFR.
#include <math.h>

#include "reference/dataset.h"
#include "reference/ulp.h"

static void compare(dataset *data, size_t output, size_t index) {
  MPFR_DECL_INIT(exact, EXACT_BITS);
  dataset_exact(data, output, index, exact);
  const double estimate = data->estimate[output][index];
  g_assert_cmpint(estimate == 0, ==, mpfr_zero_p(exact) != 0);
  g_assert_cmpint(isinf(estimate) != 0, ==, mpfr_inf_p(exact) != 0);
  if (fabs(estimate) > 1e200 && isfinite(estimate)) {
    g_assert_cmpfloat(mpfr_get_d(exact, MPFR_RNDN) / estimate, >, 0.99);
  } else {
    g_assert_cmpfloat(ulp_error(data->types.output, estimate, exact), <, FILTER_MARGIN / 4);
  }
}

static void compare_on(const operation *op, const pattern *source, shape extents, size_t step) {
  const element_type *f32 = type_named("f32");
  g_autoptr(dataset) data = dataset_new(op, (type_pair){f32, f32}, &extents, 1);
  const uint64_t seed = (uint32_t)g_test_rand_int();
  dataset_generate(data, source, seed);
  dataset_derive(data, 1, seed);
  dataset_estimate(data);
  for (size_t output = 0; output < op->output_count; output++) {
    for (size_t i = 0; i < dataset_count_of(data, &op->outputs[output]); i += step) {
      compare(data, output, i);
    }
  }
}

static void filter_agrees_with_mpfr(const void *op) {
  for (const pattern *each = ((const operation *)op)->patterns; each->name; each++) {
    compare_on(op, each, (shape){2, {30, 1}}, 1);
    compare_on(op, each, (shape){2, {30, 37}}, 1);
    if (each->wears_sum) {
      compare_on(op, each, (shape){2, {1, 300007}}, 9973);
    }
  }
}

// The filter has shortcuts for runs of tiny and of huge inputs, as a sweep meets them.
static void filter_agrees_on_runs(void) {
  const element_type *f32 = type_named("f32");
  g_autoptr(dataset) data = dataset_new(&EXP, (type_pair){f32, f32}, &(shape){1, {64}}, 0);
  for (uint64_t first = 0; first >> 32 == 0; first += 1 << 22) {
    for (uint32_t i = 0; i < 64; i++) {
      ((uint32_t *)data->input[0])[i] = (uint32_t)first + 65521 * i;
    }
    dataset_estimate(data);
    for (size_t i = 0; i < 64; i += 7) {
      compare(data, 0, i);
    }
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (const operation *const *op = OPERATIONS; *op; op++) {
    g_autofree char *path = g_strconcat("/filter/", (*op)->name, NULL);
    g_test_add_data_func(path, *op, filter_agrees_with_mpfr);
  }
  g_test_add_func("/runs", filter_agrees_on_runs);
  return g_test_run();
}
