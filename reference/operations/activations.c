// The activations of neural networks, in forms that do not cancel.
//
// Each step in MPFR rounds so that the result is no larger in size than the true value. A value
// just short of a power of two, such as sigmoid(1000), then stays in its binade.
#include <float.h>

#include "reference/operations/absolute_term.h"
#include "reference/operations/unary.h"

enum { WORKING_BITS = EXACT_BITS + 32 };

// x times a factor that tends to 0 at -inf.
static int times_gate(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr gate) {
  return mpfr_inf_p(x) && mpfr_zero_p(gate) ? mpfr_neg(y, gate, MPFR_RNDZ)
                                            : mpfr_mul(y, x, gate, MPFR_RNDZ);
}

static double sigmoid_double(double x) { return 1 / (1 + exp(-x)); }
static long double sigmoid_long(long double x) { return 1 / (1 + expl(-x)); }
static int sigmoid_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  MPFR_DECL_INIT(sum, WORKING_BITS);
  mpfr_neg(sum, x, MPFR_RNDU);
  mpfr_exp(sum, sum, MPFR_RNDU);
  mpfr_add_ui(sum, sum, 1, MPFR_RNDU);
  return mpfr_ui_div(y, 1, sum, rounding);
}

static double silu_double(double x) { return x == -INFINITY ? -0.0 : x * sigmoid_double(x); }
static long double silu_long(long double x) { return x * sigmoid_long(x); }
static int silu_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  sigmoid_mpfr(y, x, rounding);
  return times_gate(y, x, y);
}

// Returns the argument that `of` gives for x, and what its rounding lost. In GELU's tail that loss
// is amplified a thousand times.
static long double split_argument(void (*of)(mpfr_ptr, mpfr_srcptr), long double x,
                                  long double *lost) {
  MPFR_DECL_INIT(input, DBL_MANT_DIG);
  MPFR_DECL_INIT(argument, EXACT_BITS);
  mpfr_set_d(input, (double)x, MPFR_RNDN);
  of(argument, input);
  const double head = mpfr_get_d(argument, MPFR_RNDN);
  mpfr_sub_d(argument, argument, head, MPFR_RNDN);
  *lost = mpfr_get_d(argument, MPFR_RNDN);
  return head;
}

static bool is_in_tail(long double x) { return x < -2 && x > -40; }

// gelu(x) = x erfc(t) / 2, with t = -x / sqrt(2).
static void erfc_argument(mpfr_ptr t, mpfr_srcptr x) {
  mpfr_sqrt_ui(t, 2, MPFR_RNDN);
  mpfr_div(t, x, t, MPFR_RNDN);
  mpfr_neg(t, t, MPFR_RNDN);
}

static double gelu_double(double x) { return x == -INFINITY ? -0.0 : x / 2 * erfc(-x * M_SQRT1_2); }

static long double gelu_long(long double x) {
  if (!is_in_tail(x)) {
    return x / 2 * erfcl(-x * M_SQRT1_2l);
  }
  long double lost = 0;
  const long double t = split_argument(erfc_argument, x, &lost);
  return x / 2 * (erfcl(t) - lost * M_2_SQRTPIl * expl(-t * t));
}

static int gelu_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  MPFR_DECL_INIT(t, WORKING_BITS);
  erfc_argument(t, x);
  mpfr_erfc(y, t, rounding);
  mpfr_div_2ui(y, y, 1, rounding);
  return times_gate(y, x, y);
}

// gelu_tanh(x) = x sigmoid(t), with t = sqrt(8 / pi) (x + 0.044715 x^3).
static void sigmoid_argument(mpfr_ptr t, mpfr_srcptr x) {
  MPFR_DECL_INIT(factor, WORKING_BITS);
  mpfr_const_pi(factor, MPFR_RNDN);
  mpfr_div_2ui(factor, factor, 3, MPFR_RNDN);
  mpfr_rec_sqrt(factor, factor, MPFR_RNDN);
  mpfr_sqr(t, x, MPFR_RNDN);
  mpfr_mul_ui(t, t, 44715, MPFR_RNDN);
  mpfr_div_ui(t, t, 1000000, MPFR_RNDN);
  mpfr_fma(t, t, x, x, MPFR_RNDN);
  mpfr_mul(t, t, factor, MPFR_RNDN);
}

static double gelu_tanh_double(double x) {
  const double t = M_SQRT2 * M_2_SQRTPI * (x + 0.044715 * x * x * x);
  return x == -INFINITY ? -0.0 : x * sigmoid_double(t);
}

static long double gelu_tanh_long(long double x) {
  if (!is_in_tail(x)) {
    return x * sigmoid_long(M_SQRT2l * M_2_SQRTPIl * (x + 0.044715L * x * x * x));
  }
  long double lost = 0;
  const long double t = split_argument(sigmoid_argument, x, &lost);
  return x / (1 + expl(-t) * (1 - lost));
}

static int gelu_tanh_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  MPFR_DECL_INIT(t, WORKING_BITS);
  sigmoid_argument(t, x);
  sigmoid_mpfr(y, t, rounding);
  return times_gate(y, x, y);
}

// softplus(x) = log(1 + e^x) = max(x, 0) + log(1 + e^-|x|)
static double softplus_double(double x) { return (x > 0 ? x : 0) + log1p(exp(-fabs(x))); }
static long double softplus_long(long double x) {
  return (x > 0 ? x : 0) + log1pl(expl(-fabsl(x)));
}
static int softplus_mpfr(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
  MPFR_DECL_INIT(term, WORKING_BITS);
  mpfr_setsign(term, x, 1, rounding);
  mpfr_exp(term, term, rounding);
  mpfr_log1p(term, term, rounding);
  return mpfr_signbit(x) ? mpfr_set(y, term, rounding) : mpfr_add(y, x, term, rounding);
}

// The sigmoid may be flushed, or its e^-x overflow, while x times it is still normal.
static double silu_term(const element_type *working, double x, double y) {
  return x < -1 && fabs(y) <= 2 * fabs(x) * type_least_normal(working) ? fabs(y) : 0;
}

// 1 + erf cancels, and so does 1 + tanh. Far out they are 0, and only the result itself is lost.
static double gelu_term(const element_type *working, double x, double y) {
  const double u = type_roundoff(working);
  return fabs(y) > u * u * fabs(x) ? 4 * u * fabs(x) : fabs(y);
}

// At -inf, x times its gate is inf * 0.
static bool allow_nan(const line *in, const line_bounds *bounds) {
  for (size_t i = 0; in->got && i < in->length; i++) {
    bounds->ulps[i] = in->input[0][i] == -INFINITY && isnan(in->got[i]) ? LOST : bounds->ulps[i];
  }
  return true;
}

static bool allow_silu(const line *in, const line_bounds *bounds) {
  return allow_absolute_term(silu_term, 1, in, bounds) && allow_nan(in, bounds);
}

// x (1 + erf) may overflow before it is halved.
static bool allow_overflow(const line *in, const line_bounds *bounds) {
  const double least = working_type(in)->highest / 2;
  for (size_t i = 0; in->got && i < in->length; i++) {
    const double x = in->input[0][i];
    bounds->ulps[i] = x > least && isfinite(x) && in->got[i] == INFINITY ? LOST : bounds->ulps[i];
  }
  return true;
}

static bool allow_gelu(const line *in, const line_bounds *bounds) {
  return allow_absolute_term(gelu_term, 1, in, bounds) && allow_nan(in, bounds) &&
         allow_overflow(in, bounds);
}

#define NAN_AT_INFINITY "it gives NaN for -inf, where the answer is 0"
DEFINE_LOSS(silu, isnan(got) ? NAN_AT_INFINITY : "the sigmoid underflows before x times it does")
DEFINE_LOSS(gelu, isnan(got)   ? NAN_AT_INFINITY
                  : isinf(got) ? "it overflows before it halves"
                               : "the negative tail cancels, as in 1 + erf or 1 + tanh")

#define DEFINE_ACTIVATION(op, ...)                                                                 \
  DEFINE_UNARY_OPERATION(op, op##_double, op##_long, op##_mpfr, .flat_without_params = true,       \
                         __VA_ARGS__)

// An exp of 4 ULP may be off by 8 u, and so by 8 ULP of the result. Each further rounding adds 1.
DEFINE_ACTIVATION(sigmoid, .textbook_ulp = 10, .direction = INCREASING, .range = {0, 1})
DEFINE_ACTIVATION(softplus, .textbook_ulp = 12, .direction = INCREASING, .range = {0, INFINITY})
DEFINE_ACTIVATION(silu, .textbook_ulp = 11, .allow = allow_silu, .loss = loss_of_silu)
DEFINE_ACTIVATION(gelu, .allow = allow_gelu, .loss = loss_of_gelu)
DEFINE_ACTIVATION(gelu_tanh, .allow = allow_gelu, .loss = loss_of_gelu)
