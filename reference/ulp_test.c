#include "reference/ulp.h"

#include <float.h>
#include <glib.h>
#include <math.h>

// Both ways of measuring must give the expected error.
static void expect(double got, double exact, double expected) {
  const element_type *f32 = type_named("f32");
  MPFR_DECL_INIT(truth, 128);
  mpfr_set_d(truth, exact, MPFR_RNDN);
  double screened = 0;
  g_assert_cmpfloat(ulp_screen(f32, &got, &exact, NULL, &screened, 1), ==, expected);
  g_assert_cmpfloat(screened, ==, expected);
  g_assert_cmpfloat(ulp_error(f32, got, truth), ==, expected);
}

static void spacing_is_taken_at_the_exact_value(void) {
  expect(1, 1, 0);
  expect(1, 1 + 0x1p-24, 0.5);
  expect(1, 1 - 0x1p-24, 1);
  expect(1 - 0x1p-24, 1, 0.5);
  expect(-3, -3 - 0x1p-20, 4);
}

static void subnormals_share_one_spacing(void) {
  expect(0, 0x1p-150, 0.5);
  expect(0x1p-149, 0x1p-140, 511);
  expect(0, FLT_MIN, 0x1p23);
}

static void infinity_is_right_only_where_the_exact_value_rounds_to_it(void) {
  expect(INFINITY, 0x1.ffffffp127, 0);
  expect(-INFINITY, -1e60, 0);
  expect(INFINITY, 0x1.fffffefp127, INFINITY);
  expect(-INFINITY, 1e60, INFINITY);
  expect(FLT_MAX, INFINITY, INFINITY);
  expect(INFINITY, INFINITY, 0);
}

static void nan_and_zero_are_never_small_errors(void) {
  expect(NAN, 1, INFINITY);
  expect(1, NAN, INFINITY);
  expect(INFINITY, NAN, INFINITY);
  expect(NAN, NAN, 0);
  expect(0x1p-149, 0, INFINITY);
  expect(-0.0, 0, 0); // the judge sees to the sign, where it counts
}

static void correct_rounding_scores_at_most_a_half(void) {
  const element_type *f32 = type_named("f32");
  MPFR_DECL_INIT(truth, 128);
  for (int i = 0; i < 100000; i++) {
    const double exact = ldexp(g_test_rand_double_range(-1, 1), g_test_rand_int_range(-160, 140));
    mpfr_set_d(truth, exact, MPFR_RNDN);
    const double error = ulp_error(f32, (float)exact, truth);
    g_assert_cmpfloat(error, <=, 0.5);
    expect((float)exact, exact, error);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/spacing", spacing_is_taken_at_the_exact_value);
  g_test_add_func("/subnormals", subnormals_share_one_spacing);
  g_test_add_func("/infinity", infinity_is_right_only_where_the_exact_value_rounds_to_it);
  g_test_add_func("/nan_and_zero", nan_and_zero_are_never_small_errors);
  g_test_add_func("/correct_rounding", correct_rounding_scores_at_most_a_half);
  return g_test_run();
}
