#include "reference/judge.h"

#include <math.h>

static const ulpb_claim NO_BOUND = {.max_ulp = ULPB_NO_BOUND};

// A line of two elements. `second` is the second input's, or NULL to derive it.
static judgement judge_as(const char *op, judge_request request, const float first[2],
                          const float *second, const float y[2]) {
  const element_type *f32 = type_named("f32");
  g_autoptr(dataset) data =
      dataset_new(operation_named(op), (type_pair){f32, f32}, NULL, &(shape){1, {2}}, 0, NULL);
  memcpy(data->input[0].elements, first, 2 * sizeof(float));
  if (second) {
    memcpy(data->input[1].elements, second, 2 * sizeof(float));
  }
  dataset_generate(data, second ? 2 : 1, NULL, 0);
  dataset_estimate(data);
  request.known_ulp = -1;
  return judge_outputs(data, &request, (const void *[]){y, &(float){y[0] + y[1]}});
}

static judgement judge_line(const char *op, const ulpb_claim *claim, const float first[2],
                            const float *second, const float y[2]) {
  return judge_as(op, (judge_request){.claim = claim}, first, second, y);
}

static judgement judge_pair(const char *op, ulpb_claim claim, float x0, float x1, float y0,
                            float y1) {
  return judge_line(op, &claim, (float[]){x0, x1}, NULL, (float[]){y0, y1});
}

static void worst_case_and_histogram(void) {
  const judgement verdict =
      judge_pair("softmax", (ulpb_claim){.max_ulp = 6}, 7, 7, 0.5f, 0.5f + 0x3p-24f);
  g_assert_false(verdict.violation.found);
  g_assert_cmpuint(verdict.worst.index, ==, 1);
  g_assert_cmpfloat(verdict.worst.ulp, ==, 3);
  g_assert_cmpfloat(verdict.statistics.sum, ==, 3);
  g_assert_cmpuint(verdict.statistics.histogram[0], ==, 1);
  g_assert_cmpuint(verdict.statistics.histogram[3], ==, 1);
}

// The exact values are 1/2 plus and minus 2^-62, which a double cannot tell from 1/2. Below 1/2 an
// ULP is half as wide, so the second output is just past 2 ULP and the first is just short of 1.
static void mpfr_decides_the_binade(void) {
  const float above = 0.5f + 0x1p-24f;
  const judgement verdict =
      judge_pair("softmax", (ulpb_claim){.max_ulp = 1.5}, 0x1p-60f, 0, above, above);
  g_assert_true(verdict.violation.found);
  g_assert_cmpuint(verdict.violation.index, ==, 1);
  g_assert_cmpfloat(verdict.violation.ulp, >, 2);
}

static void mpfr_decides_a_close_call(void) {
  const ulpb_claim claim = {.max_ulp = 1};
  g_assert_false(judge_pair("exp", claim, 0x1p-70f, 0, 1 + 0x1p-23f, 1).violation.found);
  g_assert_true(judge_pair("exp", claim, -0x1p-70f, 0, 1 + 0x1p-23f, 1).violation.found);
}

static void flushing_must_be_claimed(void) {
  g_assert_true(judge_pair("exp", (ulpb_claim){.max_ulp = 2}, -90, 0, 0, 1).violation.found);
  const ulpb_claim flushes = {.max_ulp = 2, .flags = ULPB_FLUSHES_SUBNORMALS};
  const judgement verdict = judge_pair("exp", flushes, -90, 0, 0, 1);
  g_assert_false(verdict.violation.found);
  g_assert_cmpuint(verdict.statistics.flushed, ==, 1);
  g_assert_true(judge_pair("exp", flushes, -87, 0, 0, 1).violation.found);
}

static void flushing_may_be_required(void) {
  const ulpb_claim claim = {.max_ulp = 2};
  g_assert_false(judge_pair("raddstoreexpminusmax", claim, -90, 0, 0, 1).violation.found);
  g_assert_true(judge_pair("raddstoreexpminusmax", claim, -90, 0, expf(-90), 1).violation.found);
  g_assert_false(
      judge_pair("raddstoreexpminusmax", NO_BOUND, -90, 0, expf(-90), 1).violation.found);
}

// Where the result is 0 exactly, rounds to 0, and is flushed; with a claim and without.
static void an_exponential_is_never_minus_zero(const void *op) {
  const ulpb_claim flushes = {.max_ulp = 2, .flags = ULPB_FLUSHES_SUBNORMALS};
  const float gaps[] = {INFINITY, 200, 90};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(gaps); i++) {
    const ulpb_claim *claim = i % 2 ? &flushes : &NO_BOUND;
    const float x[] = {-gaps[i / 2], 0};
    g_assert_false(judge_line(op, claim, x, NULL, (float[]){0, 1}).violation.found);
    const finding wrong = judge_line(op, claim, x, NULL, (float[]){-0.0f, 1}).violation;
    g_assert_true(wrong.found && wrong.forbidden);
    g_assert_cmpfloat(wrong.ulp, ==, INFINITY);
    g_assert_true(judge_line(op, claim, x, NULL, (float[]){-0x1p-149f, 1}).violation.found);
  }
}

static bool cube_passes(float base, float got) {
  return !judge_line("pow", &NO_BOUND, (float[]){base, 1}, (float[]){3, 3}, (float[]){got, 1})
              .violation.found;
}

static void a_power_that_underflows_keeps_its_sign(void) {
  g_assert_true(cube_passes(-1e-30f, -0.0f) && cube_passes(1e-30f, 0));
  g_assert_false(cube_passes(-1e-30f, 0));
  g_assert_false(cube_passes(1e-30f, -0.0f));
  g_assert_true(cube_passes(-1e-14f, -0.0f) && cube_passes(-1e-14f, 0)); // a subnormal, flushed
}

// The exact value is -e^-200, and (x - max) - log(1) is +0.
static void log_softmax_may_give_either_zero(void) {
  const ulpb_claim claim = {.max_ulp = 1};
  g_assert_false(judge_pair("log_softmax", claim, 0, -200, 0, -200).violation.found);
  g_assert_false(judge_pair("log_softmax", claim, 0, -200, -0.0f, -200).violation.found);
}

static void only_the_domain_counts(void) {
  const ulpb_claim claim = {
      .max_ulp = 1, .flags = ULPB_BOUNDED_DOMAIN, .input_min = -5, .input_max = 5};
  const judgement verdict = judge_pair("exp", claim, 6, 0, NAN, 1);
  g_assert_false(verdict.violation.found);
  g_assert_cmpuint(verdict.statistics.count, ==, 1);
  g_assert_true(judge_pair("exp", claim, 5, 0, NAN, 1).violation.found);
  g_assert_cmpuint(judge_pair("softmax", claim, 6, 0, NAN, NAN).statistics.count, ==, 0);
}

static void the_domain_holds_without_a_bound(void) {
  const ulpb_claim claim = {
      .max_ulp = ULPB_NO_BOUND, .flags = ULPB_BOUNDED_DOMAIN, .input_min = -5, .input_max = 5};
  g_assert_false(judge_pair("exp", claim, 6, 0, NAN, 1).violation.found);
  g_assert_true(judge_pair("exp", claim, 5, 0, NAN, 1).violation.found);
  g_assert_false(judge_pair("softmax", claim, 6, 0, NAN, NAN).violation.found);
}

static void an_imposed_bound_forbids_nothing_new(void) {
  const judge_request imposed = {.claim = &(ulpb_claim){.max_ulp = 100}, .bound_is_imposed = true};
  const float flushed[] = {0, 1};
  g_assert_false(judge_as("exp", imposed, (float[]){-90, 0}, NULL, flushed).violation.found);
  g_assert_true(judge_as("exp", imposed, (float[]){-87, 0}, NULL, flushed).violation.found);
  g_assert_false(
      judge_as("softmax", imposed, (float[]){0, INFINITY}, NULL, flushed).violation.found);
  g_assert_true(judge_as("softmax", imposed, (float[]){0, NAN}, NULL, flushed).violation.found);
}

// These exact values lie between 0.3 and 1.3 times the least subnormal.
static void rounding_to_zero_is_no_flush(void) {
  for (int gap = 1030; gap < 1045; gap++) {
    const judgement verdict = judge_pair("softmax", NO_BOUND, 0, (float)-gap / 10, 1, 0);
    g_assert_false(verdict.violation.found);
    g_assert_cmpuint(verdict.statistics.flushed, ==, 0);
  }
  g_assert_cmpuint(judge_pair("softmax", NO_BOUND, 0, -100, 1, 0).statistics.flushed, ==, 1);
}

// The exact power is 0.51 ULP below 2^128, and glibc gives infinity. The exponential is 124 below.
static void overflow_may_come_within_the_budget(void) {
  const float base[] = {1.0012798f, 1};
  const float exponent[] = {69368.23f, 1};
  const float y[] = {INFINITY, 1};
  const judgement verdict = judge_line("pow", &NO_BOUND, base, exponent, y);
  g_assert_false(verdict.violation.found);
  g_assert_cmpfloat_with_epsilon(verdict.worst.ulp, 0.51, 0.01);
  g_assert_true(judge_line("pow", &(ulpb_claim){.max_ulp = 1}, base, exponent, y).violation.found);
  g_assert_true(
      judge_line("pow", &NO_BOUND, base, exponent, (float[]){-INFINITY, 1}).violation.found);
  g_assert_true(judge_pair("exp", NO_BOUND, 88.72283f, 0, INFINITY, 1).violation.found);
}

static void outputs_are_kept_apart(void) {
  const judgement verdict = judge_pair("raddstoreexpminusmax", NO_BOUND, 0, 0, 1, 1 + 0x2p-23f);
  g_assert_cmpuint(verdict.outputs[0].count, ==, 2);
  g_assert_cmpfloat(verdict.outputs[0].largest, ==, 2);
  g_assert_cmpuint(verdict.outputs[1].count, ==, 1);
  g_assert_cmpfloat(verdict.outputs[1].sum, ==, 1);
}

// With a maximum this far above the row, the sum of what is stored lacks the flushed term.
static void a_sum_may_lack_flushed_terms(void) {
  const float x[] = {0, -1};
  const element_type *f32 = type_named("f32");
  g_autoptr(dataset) data = dataset_new(operation_named("raddstoreexpminusmax"),
                                        (type_pair){f32, f32}, NULL, &(shape){1, {2}}, 0, NULL);
  dataset_borrow_input(data, 0, x);
  dataset_borrow_input(data, 1, &(float){87});
  dataset_estimate(data);
  const float y[] = {expf(-87), 0};
  g_assert_false(judge_outputs(data, &(judge_request){.claim = &NO_BOUND}, (const void *[]){y, y})
                     .violation.found);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/worst_case_and_histogram", worst_case_and_histogram);
  g_test_add_func("/mpfr_decides_the_binade", mpfr_decides_the_binade);
  g_test_add_func("/mpfr_decides_a_close_call", mpfr_decides_a_close_call);
  g_test_add_func("/flushing_must_be_claimed", flushing_must_be_claimed);
  g_test_add_func("/flushing_may_be_required", flushing_may_be_required);
  g_test_add_data_func("/zeros/exp", "exp", an_exponential_is_never_minus_zero);
  g_test_add_data_func("/zeros/softmax", "softmax", an_exponential_is_never_minus_zero);
  g_test_add_data_func("/zeros/raddstoreexpminusmax", "raddstoreexpminusmax",
                       an_exponential_is_never_minus_zero);
  g_test_add_func("/zeros/pow", a_power_that_underflows_keeps_its_sign);
  g_test_add_func("/zeros/log_softmax", log_softmax_may_give_either_zero);
  g_test_add_func("/only_the_domain_counts", only_the_domain_counts);
  g_test_add_func("/the_domain_holds_without_a_bound", the_domain_holds_without_a_bound);
  g_test_add_func("/an_imposed_bound_forbids_nothing_new", an_imposed_bound_forbids_nothing_new);
  g_test_add_func("/rounding_to_zero_is_no_flush", rounding_to_zero_is_no_flush);
  g_test_add_func("/overflow_may_come_within_the_budget", overflow_may_come_within_the_budget);
  g_test_add_func("/outputs_are_kept_apart", outputs_are_kept_apart);
  g_test_add_func("/a_sum_may_lack_flushed_terms", a_sum_may_lack_flushed_terms);
  return g_test_run();
}
