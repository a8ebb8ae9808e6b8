// rms_norm: y = gamma x / sqrt(mean of x^2 + epsilon)
// layer_norm: y = gamma (x - mean) / sqrt(variance + epsilon) + beta
#include "reference/operations/norms.h"

#include <math.h>

#include "reference/arrays.h"
#include "reference/parameters.h"
#include "reference/sums.h"
#include "reference/vectorised.h"

static const char *const PARAMS[] = {[ULPB_EPSILON] = "epsilon", NULL};

static char *parse_params(char *const values[], type_pair types, parameters *result) {
  (void)types;
  *result = (parameters){.count = 1, .value = {[ULPB_EPSILON] = 1e-5f}};
  const char *text = values[ULPB_EPSILON];
  double *epsilon = &result->value[ULPB_EPSILON];
  return text && !(parse_f32(text, epsilon) && *epsilon >= 0)
             ? g_strdup_printf("epsilon=%s is impossible: it is a finite f32, and not negative",
                               text)
             : NULL;
}

static char *sample_params(random_source *random, type_pair types) {
  (void)types;
  static const char *const EPSILONS[] = {"1e-5", "1e-5", "1e-5", "1e-6", "1e-12", "0", "0", "0.1"};
  return g_strconcat("epsilon=", EPSILONS[random_below(random, G_N_ELEMENTS(EPSILONS))], NULL);
}

// Returns the mean that it subtracted.
VECTORISED static double centre(double *values, size_t length) {
  const double mean = estimate_sum(values, length) / (double)length;
  for (size_t i = 0; i < length; i++) {
    values[i] -= mean;
  }
  return mean;
}

VECTORISED static void square(const double *values, double *squares, size_t length) {
  for (size_t i = 0; i < length; i++) {
    squares[i] = values[i] * values[i];
  }
}

norm_row norm_row_of(const line *in) {
  const size_t length = in->length;
  norm_row row = {.epsilon = in->params->value[ULPB_EPSILON],
                  .deviations = array_new(3 * length, sizeof(double)),
                  .gamma = in->input[NORM_GAMMA]};
  row.squares = row.deviations + length;
  row.beta = is_centred(in) ? in->input[NORM_BETA]
                            : memset(row.squares + length, 0, length * sizeof(double));
  memcpy(row.deviations, in->input[NORM_X], length * sizeof(double));
  if (is_centred(in)) { // the second pass finds what the first mean lost
    row.mean = centre(row.deviations, length);
    row.mean += centre(row.deviations, length);
  }
  square(row.deviations, row.squares, length);
  row.variance = estimate_sum(row.squares, length) / (double)length;
  // Erring upward, an estimate is never in the binade below a true power of two.
  row.scale = (1 + 0x1p-46) / sqrt(row.variance + row.epsilon);
  return row;
}

void norm_row_clear(norm_row *row) { array_free(row->deviations); }

VECTORISED static void apply_weights(norm_row row, size_t length, double *y) {
  for (size_t i = 0; i < length; i++) {
    y[i] = row.gamma[i] * (row.deviations[i] * row.scale) + row.beta[i];
  }
}

void norm_estimate(const line *in, const norm_row *row, double *y) {
  apply_weights(*row, in->length, y);
}

static void estimate(const line *in, double *const output[]) {
  g_auto(norm_row) row = norm_row_of(in);
  norm_estimate(in, &row, output[0]);
}

enum { WIDE_BITS = 704 }; // hold any sum of products of two floats, times n^2

// z = (n x - sum) / root, where root^2 = n (the sum of x^2) - sum^2 + n^2 epsilon is exact.
typedef struct {
  mpfr_t sum, root;
} moments;

static void *new_memo(const line *in) {
  const unsigned long n = in->length;
  AUTO_ARRAY double *squares = array_new(n, sizeof(double));
  square(in->input[NORM_X], squares, n);
  moments *memo = g_new(moments, 1);
  mpfr_inits2(WIDE_BITS, memo->sum, memo->root, NULL);
  exact_sum(memo->sum, in->input[NORM_X], is_centred(in) ? n : 0);
  exact_sum(memo->root, squares, n);
  MPFR_DECL_INIT(term, WIDE_BITS);
  mpfr_set_d(term, in->params->value[ULPB_EPSILON] * (double)n, MPFR_RNDN);
  mpfr_add(memo->root, memo->root, term, MPFR_RNDU);
  mpfr_mul_ui(memo->root, memo->root, n, MPFR_RNDU);
  mpfr_sqr(term, memo->sum, MPFR_RNDD);
  mpfr_sub(memo->root, memo->root, term, MPFR_RNDU);
  mpfr_sqrt(memo->root, memo->root, MPFR_RNDU);
  return memo;
}

static void free_memo(void *kept) {
  moments *memo = kept;
  mpfr_clears(memo->sum, memo->root, NULL);
  g_free(memo);
}

static void exact(mpfr_t result, const line *in, size_t output, size_t index, const void *kept) {
  (void)output;
  const moments *memo = kept;
  MPFR_DECL_INIT(y, WIDE_BITS);
  mpfr_d_sub(y, in->input[NORM_X][index] * (double)in->length, memo->sum, MPFR_RNDZ);
  mpfr_mul_d(y, y, in->input[NORM_GAMMA][index], MPFR_RNDZ);
  mpfr_div(y, y, memo->root, MPFR_RNDZ);
  mpfr_add_d(result, y, is_centred(in) ? in->input[NORM_BETA][index] : 0, MPFR_RNDZ);
}

#define GAMMA {.name = "gamma", .extent = EXTENT_ALONG_AXIS, .patterns = GAMMA_PATTERNS}
#define BETA {.name = "beta", .extent = EXTENT_ALONG_AXIS, .patterns = BETA_PATTERNS}

#define SHARED_FIELDS                                                                              \
  .along_axis = true, .last_axis_only = true, .scales_error = true, .output_count = 1,             \
  .outputs = {{.name = "y"}}, .takes = takes_narrow_floats, .patterns = NORM_PATTERNS,             \
  .timing_patterns = NORM_TIMING_PATTERNS,                                                         \
  .model_shapes = "1x768 1x4096 16x8192 128x768 197x1024 512x4096 3136x96 1024x128",               \
  .param_names = PARAMS, .usual_params = "epsilon=1e-5", .parse_params = parse_params,             \
  .sample_params = sample_params, .estimate = estimate, .exact = exact, .new_memo = new_memo,      \
  .free_memo = free_memo, .allow = norm_allow, .diagnose = norm_diagnose, .loss = norm_loss

static const operation RMS_NORM = {
    .name = "rms_norm", .input_count = 2, .inputs = {{.name = "x"}, GAMMA}, SHARED_FIELDS};
REGISTER_OPERATION(RMS_NORM)

static const operation LAYER_NORM = {.name = "layer_norm",
                                     .amplifies = true,
                                     .input_count = 3,
                                     .inputs = {{.name = "x"}, GAMMA, BETA},
                                     SHARED_FIELDS};
REGISTER_OPERATION(LAYER_NORM)
