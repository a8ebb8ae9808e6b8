// Holds a sweep's fits to the filter that they stand in for, and its verdicts to the judge's.
#include "reference/operations/user_function.h"
#include "reference/sweep/stretch.h"
#include "reference/sweep/sweep.h"

enum { RUN = LONGEST_STRETCH };

static uint32_t bits_of(float x) {
  uint32_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static dataset *run_around(const operation *op, uint32_t bits) {
  const element_type *f32 = type_named("f32");
  dataset *run = dataset_new(op, (type_pair){f32, f32}, NULL, &(shape){1, {RUN}}, 0, NULL);
  for (uint32_t i = 0; i < RUN; i++) {
    ((uint32_t *)run->input[0].elements)[i] = bits / RUN * RUN + i;
  }
  return run;
}

static void compare_around(const operation *op, uint32_t bits) {
  g_autoptr(dataset) fitted = run_around(op, bits);
  g_autoptr(dataset) direct = run_around(op, bits);
  estimate_run(fitted);
  dataset_estimate(direct);
  for (size_t i = 0; i < RUN; i++) {
    const double fit = fitted->estimate[0][i];
    const double truth = direct->estimate[0][i];
    if (!are_alike(direct->types.output, fit, truth, 0x1p-41)) {
      g_error("%s(%a) is %a, but its fit %a", op->name,
              ((const float *)direct->input[0].elements)[i], truth, fit);
    }
  }
}

static void fits_of_ours(const void *op) {
  static const float HARD[] = {0,     1,      -1,      3.14159F, 1.5708F, -13.2F,
                               17.9F, 88.72F, -103.9F, 1e10F,    INFINITY};
  for (size_t i = 0; i < G_N_ELEMENTS(HARD); i++) {
    compare_around(op, bits_of(HARD[i]));
  }
  for (int i = 0; i < (g_test_thorough() ? 200 : 3); i++) {
    compare_around(op, (uint32_t)g_test_rand_int());
    compare_around(op, bits_of((float)signed_power(-30, 12, g_test_rand_double())));
  }
}

#define AWKWARD(name, body)                                                                        \
  static int name(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t r) {                                       \
    body;                                                                                          \
    return 0;                                                                                      \
  }
AWKWARD(step, mpfr_mul_d(y, x, mpfr_cmp_d(x, 1.3) < 0 ? 1 : 1 + 0x1p-30, r))
AWKWARD(far_step, mpfr_add_d(y, x, mpfr_cmp_d(x, 1300.7) < 0 ? 0 : 0x1p-20, r))
AWKWARD(kink, (mpfr_sub_d(y, x, 1.3, r), mpfr_abs(y, y, r), mpfr_add_d(y, y, 3, r)))
AWKWARD(pole, (mpfr_sub_d(y, x, 1.3, r), mpfr_d_div(y, 1e-9, y, r), mpfr_add_d(y, y, 3, r)))
AWKWARD(double_zero, (mpfr_sub_d(y, x, 1.3, r), mpfr_sqr(y, y, r)))
AWKWARD(notch, mpfr_mul_d(y, x, fabs(mpfr_get_d(x, r) - 1.3) < 2e-4 ? 0.5 : 1, r))
AWKWARD(edge, (mpfr_sub_d(y, x, 1.3, r), mpfr_sqrt(y, y, r)))
AWKWARD(stairs, mpfr_rint_floor(y, x, r))
AWKWARD(wave, (mpfr_sin(y, x, r), mpfr_mul_d(y, y, 3, r)))
AWKWARD(inverse, mpfr_d_div(y, 1.3, x, r))
AWKWARD(spikes, mpfr_mul_d(y, x, mpfr_cmp_d(x, 1.30012F) && mpfr_cmp_d(x, -77.7F) ? 1 : 1.25, r))

static const operation *operation_of(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  static operation kept[16]; // what they allocate is never freed
  static size_t count;
  kept[count] = user_operation("awkward", (mpfr_function){.of_one = function});
  return &kept[count++];
}

static void fits_of_awkward_functions(void) {
  static const struct {
    int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    float at;
  } CASES[] = {{step, 1.3F},        {far_step, 1300.7F}, {kink, 1.3F}, {pole, 1.3F},
               {double_zero, 1.3F}, {notch, 1.3F},       {edge, 1.3F}, {stairs, 5e6F},
               {wave, -3e20F},      {inverse, 0x1p40F}};
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    compare_around(operation_of(CASES[i].function), bits_of(CASES[i].at));
  }
}

static float *rounded_truth(const operation *op, float around) {
  g_autoptr(dataset) run = run_around(op, bits_of(around));
  float *y = g_new(float, RUN);
  dataset_estimate(run);
  run->types.output->encode(run->estimate[0], y, RUN);
  return y;
}

// Returns whether it passes.
static bool verdicts_agree(const operation *op, float around, const float *y, ulpb_claim claim) {
  const judge_request request = {.claim = &claim, .known_ulp = -1, .is_sweep = true};
  g_autoptr(dataset) fitted = run_around(op, bits_of(around));
  g_autoptr(dataset) direct = run_around(op, bits_of(around));
  const void *outputs = y;
  judgement quick;
  if (!judge_run(fitted, &request, y, &quick)) {
    if (!fitted->estimate[0]) {
      dataset_estimate(fitted);
    }
    quick = judge_outputs(fitted, &request, &outputs);
  }
  dataset_estimate(direct);
  const judgement slow = judge_outputs(direct, &request, &outputs);
  g_assert_cmpint(quick.violation.found, ==, slow.violation.found);
  g_assert_cmpuint(quick.statistics.count, ==, slow.statistics.count);
  g_assert_true(quick.worst.ulp == slow.worst.ulp || fabs(quick.worst.ulp - slow.worst.ulp) < 1e-4);
  g_assert_true(!slow.violation.found || quick.violation.index == slow.violation.index);
  return !quick.violation.found;
}

static void one_wrong_result_is_found(void) {
  static const struct {
    const char *op;
    float around;
  } CASES[] = {{"log", 1.7F},        {"sin", 1e30F}, {"tanh", 30},
               {"sigmoid", -1e-30F}, {"exp2", -130}, {"gelu", 0.3F}};
  const ulpb_claim two_ulp = {.max_ulp = 2};
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    const operation *op = operation_named(CASES[i].op);
    g_autofree float *y = rounded_truth(op, CASES[i].around);
    g_assert_true(verdicts_agree(op, CASES[i].around, y, two_ulp));
    const int wrong = g_test_rand_int_range(0, RUN);
    for (int steps = 0; steps < 3; steps++) {
      y[wrong] = nextafterf(y[wrong], 0);
    }
    g_assert_false(verdicts_agree(op, CASES[i].around, y, two_ulp));
    y[wrong] = NAN;
    g_assert_false(verdicts_agree(op, CASES[i].around, y, two_ulp));
  }
}

static void domain_may_end_within_a_run(void) {
  const operation *op = operation_named("log");
  g_autofree float *y = rounded_truth(op, 1.5F);
  y[RUN / 2] *= 1.001F;
  const float wrong_input = 1.5F + 0x1p-9F;
  ulpb_claim claim = {.max_ulp = 1, .flags = ULPB_BOUNDED_DOMAIN};
  claim.input_min = claim.input_max = wrong_input;
  g_assert_false(verdicts_agree(op, 1.5F, y, claim));
  claim.input_min = 0;
  claim.input_max = nextafterf(wrong_input, 0);
  g_assert_true(verdicts_agree(op, 1.5F, y, claim));
}

// No sample meets it, but the kernel shows where to look.
static void spike_that_the_kernel_has_hides_nothing(void) {
  const operation *op = operation_of(spikes);
  g_autofree float *y = rounded_truth(op, 1.3F);
  g_assert_true(verdicts_agree(op, 1.3F, y, (ulpb_claim){.max_ulp = 1}));
  y[7] *= 1.00001F;
  g_assert_false(verdicts_agree(op, 1.3F, y, (ulpb_claim){.max_ulp = 1}));
}

static void spike_at_a_round_number_is_met(void) {
  g_autoptr(dataset) identity = run_around(operation_named("exp"), bits_of(-77.7F));
  g_assert_false(verdicts_agree(operation_of(spikes), -77.7F, identity->input[0].elements,
                                (ulpb_claim){.max_ulp = 1}));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const element_type *f32 = type_named("f32");
  for (const operation *const *op = all_operations(); *op; op++) {
    g_autofree char *path = g_strconcat("/fits/", (*op)->name, NULL);
    if (operation_can_sweep(*op, (type_pair){f32, f32})) {
      g_test_add_data_func(path, *op, fits_of_ours);
    }
  }
  g_test_add_func("/awkward", fits_of_awkward_functions);
  g_test_add_func("/one_wrong", one_wrong_result_is_found);
  g_test_add_func("/domain", domain_may_end_within_a_run);
  g_test_add_func("/spike", spike_that_the_kernel_has_hides_nothing);
  g_test_add_func("/round_spike", spike_at_a_round_number_is_met);
  return g_test_run();
}
