// y = x < 0 ? alpha (e^x - 1) : x. Without the parameter, alpha is 1.
#include <float.h>

#include "reference/operations/absolute_term.h"
#include "reference/operations/unary.h"

static double in_double(double x) { return x < 0 ? expm1(x) : x; }
static long double in_long_double(long double x) { return x < 0 ? expm1l(x) : x; }
static int in_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_signbit(x) ? mpfr_expm1(y, x, rounding) : mpfr_set(y, x, rounding);
}

static const char *const ELU_PARAMS[] = {"alpha", NULL};

static char *parse_params(char *const values[], type_pair types, parameters *result) {
  (void)types;
  double alpha = 1;
  if (values[0] && !(parse_number(values[0], &alpha) && alpha >= FLT_MIN && alpha <= FLT_MAX)) {
    return g_strdup_printf("alpha must be a positive f32, not '%s'", values[0]);
  }
  *result = (parameters){.count = (float)alpha != 1, .value = {(float)alpha}};
  return NULL;
}

static double alpha_of(const line *in) { return in->params->count ? in->params->value[0] : 1; }
static double factor_at(const line *in, size_t i) { return in->input[0][i] < 0 ? alpha_of(in) : 1; }

static void estimate(const line *in, double *const output[]) {
  unary_estimate(in, output);
  for (size_t i = 0; in->params->count && i < in->length; i++) {
    output[0][i] *= factor_at(in, i);
  }
}

static void estimate_long(const line *in, long double *const output[]) {
  unary_estimate_long(in, output);
  for (size_t i = 0; in->params->count && i < in->length; i++) {
    output[0][i] *= factor_at(in, i);
  }
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, const void *memo) {
  exact_by_mpfr(result, in, output, index, memo);
  mpfr_mul_d(result, result, factor_at(in, index), MPFR_RNDZ);
}

// e^x - 1 cancels.
static double term(const element_type *working, double x, double y) {
  (void)y;
  return x < 0 ? 4 * type_roundoff(working) : 0;
}

static bool allow(const line *in, const line_bounds *bounds) {
  return allow_absolute_term(term, alpha_of(in), in, bounds);
}

DEFINE_LOSS(elu, "e^x - 1 cancels near 0")

DEFINE_UNARY_OPERATION(elu, in_double, in_long_double, in_mpfr, .direction = INCREASING,
                       .range = {-1, INFINITY}, .param_names = ELU_PARAMS,
                       .parse_params = parse_params, .estimate = estimate,
                       .estimate_long = estimate_long, .exact = exact, .allow = allow,
                       .flat_without_params = true, .loss = loss_of_elu)
