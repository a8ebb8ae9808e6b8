// softmax(beta * scale * x) in steps of the output type. The answer is TensorFlow Lite's where that
// is defined, and elsewhere the true value, within 1 LSB.
#include <float.h>
#include <math.h>

#include "reference/exponentials.h"
#include "reference/operations/quantized_tflite.h"
#include "reference/sums.h"

static const char *const PARAMS[] = {[ULPB_INPUT_SCALE] = "scale", [ULPB_BETA] = "beta", NULL};

static bool takes(type_pair types) {
  return types.input == types.output
             ? type_is_among(types.input, "s8 u8 s16")
             : types.input->code == ULPB_S8 && types.output->code == ULPB_S16;
}

// A model holds f32, so a number of up to nine digits is rounded to one. A longer one is kept as it
// is, so that every multiplier can be asked for.
static double as_in_a_model(double number) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, "%.9g", number);
  return g_ascii_strtod(text, NULL) == number ? (float)number : number;
}

static char *parse_params(char *const values[], type_pair types, parameters *result) {
  if (!values[ULPB_INPUT_SCALE]) {
    return g_strdup("quantized_softmax needs the scale of its input, as in --param scale=0.1");
  }
  *result = (parameters){.count = 2, .value = {[ULPB_BETA] = 1}};
  for (size_t i = 0; i < result->count; i++) {
    double *number = &result->value[i];
    if (values[i] &&
        !(parse_number(values[i], number) && *number >= FLT_MIN && *number <= FLT_MAX)) {
      return g_strdup_printf("%s=%s is impossible: it must be a positive, finite, normal f32",
                             PARAMS[i], values[i]);
    }
    *number = as_in_a_model(*number);
  }
  if (!tflite_derive_constants(types.input, result->value)) {
    return g_strdup_printf("scale=%s is impossible with beta=%g: for 8-bit input, "
                           "beta * scale * 2^26 must exceed 1",
                           values[ULPB_INPUT_SCALE], result->value[ULPB_BETA]);
  }
  return NULL;
}

// Mostly what models have; otherwise from the least scale to where the constants stop changing.
static char *sample_params(random_source *random, type_pair types) {
  static const double OCTAVES[2][2][2] = {{{-9, 0}, {-25.99, 7}}, {{-17, -7}, {-47, 20}}};
  const double *range = OCTAVES[types.input->bytes - 1][random_below(random, 3) == 0];
  const double gain = exp2(between(range[0], range[1], random_uniform(random)));
  if (random_below(random, 2)) {
    return random_below(random, 8) ? g_strdup_printf("scale=%.6g", gain)
                                   : g_strdup_printf("scale=%.17g", exp2(ceil(log2(gain))));
  }
  const double beta = exp2(6 * random_uniform(random) - 3);
  return g_strdup_printf("scale=%.6g,beta=%.4g", gain / beta, beta);
}

static double zero_point(type_pair types) {
  return types.input->bytes == 2 ? 0 : types.output->lowest;
}

static void place_in_range(const line *in, double *steps) {
  for (size_t i = 0; i < in->length; i++) {
    steps[i] = MIN(steps[i] + zero_point(in->types), in->types.output->highest);
  }
}

static void true_values(const line *in, double *y) {
  const double gain = in->params->value[ULPB_INPUT_SCALE] * in->params->value[ULPB_BETA];
  const double peak = line_maximum(in->input[0], in->length);
  g_autofree double *logits = g_new(double, in->length);
  for (size_t i = 0; i < in->length; i++) {
    logits[i] = gain * (in->input[0][i] - peak);
  }
  estimate_exponentials(logits, 0, y, in->length);
  const double factor =
      (in->types.output->highest + 1 - zero_point(in->types)) / estimate_sum(y, in->length);
  for (size_t i = 0; i < in->length; i++) {
    y[i] *= factor;
  }
  place_in_range(in, y);
}

static void estimate(const line *in, double *const output[]) {
  if (tflite_softmax(in, output[0])) {
    place_in_range(in, output[0]);
  } else {
    true_values(in, output[0]);
  }
}

// With no claim, a result may be as far from the true value as TensorFlow Lite's is, or 1 LSB.
static bool allow(const line *in, const line_bounds *bounds) {
  g_autofree double *values = g_new(double, in->length);
  if (is_textbook(bounds->claim)) {
    true_values(in, values);
    for (size_t i = 0; i < in->length; i++) {
      const double distance = fabs(bounds->estimates[0][i] - values[i]);
      bounds->ulps[i] = distance + MAX(distance, 1);
    }
    return true;
  }
  if (tflite_softmax(in, values)) {
    return false;
  }
  for (size_t i = 0; i < in->length; i++) {
    bounds->ulps[i] = MAX(bounds->ulps[i], 1);
  }
  return true;
}

static void measure(const line *in, double figures[MAX_FIGURES]) {
  g_autofree double *values = g_new(double, in->length);
  double *figure = &figures[tflite_softmax(in, values) ? 0 : 1];
  true_values(in, values);
  for (size_t i = 0; i < in->length; i++) {
    *figure = MAX(*figure, fabs(in->got[i] - values[i]));
  }
}

static const char *diagnose(const line *in, size_t index, double got, double truth) {
  (void)index;
  const double peak = line_maximum(in->input[0], in->length);
  const double least = line_minimum(in->input[0], in->length);
  if (in->length >= 512) {
    return GUESS("a fixed-point sum or its last shift may overflow on a row this long");
  }
  const double half_range = (in->types.input->highest - in->types.input->lowest) / 2;
  return peak - least > half_range && fabs(got - truth) > 2
             ? GUESS("x - max wraps: in this row the difference does not fit in the input's type")
             : NULL;
}

static double span(const draw *at) { return at->type->highest - at->type->lowest; }
static double level(const draw *at, double share) { return at->type->lowest + span(at) * share; }

// From 1 to the whole span, on a logarithmic scale: which gaps matter depends on `scale`.
static double any_gap(const draw *at) { return pow(span(at), at->b); }

static double normal(const draw *at) { return level(at, 0.5 + at->normal / 8); }
static double uniform(const draw *at) { return level(at, at->uniform); }
static double narrow(const draw *at) { return level(at, at->a) + any_gap(at) * at->normal / 4; }
static double flat(const draw *at) { return level(at, 1.5 * at->a - 0.25); }
static double nearly_flat(const draw *at) { return level(at, at->a) - (at->uniform < at->b); }
static double extreme(const draw *at) { return level(at, at->uniform < at->a); }
static double rising(const draw *at) { return level(at, position_in_line(at)); }

// Passes through diff_min, whatever that is.
static double every_gap(const draw *at) {
  return at->type->highest - fmod((double)at->index * ceil(any_gap(at) / 256), span(at) + 1);
}

// All small terms round the same way in the sum.
static double plateau(const draw *at) {
  return at->type->highest - (at->index == at->spot ? 0 : any_gap(at));
}

// Sums on either side of where the last shift, or the sum itself, outgrows 32 bits.
static double brink(const draw *at) {
  static const size_t PEAKS[] = {256, 512, 4096, 65538};
  const size_t peaks = PEAKS[(size_t)(4 * at->a)] - 1 + (size_t)(3 * at->b);
  return level(at, at->index < peaks);
}

static double each_peak(const draw *at) {
  return level(at, at->index == at->line % at->length ? 1 : at->a * at->uniform);
}
static double lines_apart(const draw *at) {
  return level(at, (at->line % 2 ? 0.9 : 0) + at->uniform / 10);
}

static const pattern PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY),
    PATTERN(uniform, INPUTS_ORDINARY),
    PATTERN(narrow, INPUTS_TINY),
    PATTERN(flat, INPUTS_TIES, .wears_sum = true),
    PATTERN(nearly_flat, INPUTS_TIES),
    PATTERN(extreme, INPUTS_SPECIAL),
    PATTERN(rising, INPUTS_WIDE),
    PATTERN(every_gap, INPUTS_WIDE),
    PATTERN(plateau, INPUTS_TIES, .wears_sum = true),
    PATTERN(brink, INPUTS_TIES),
    PATTERN(each_peak, INPUTS_PEAKED, .is_diagonal = true),
    PATTERN(lines_apart, INPUTS_FAR_FROM_0),
    {0},
};

static const operation QUANTIZED_SOFTMAX = {
    .name = "quantized_softmax",
    .along_axis = true,
    .last_axis_only = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .takes = takes,
    .patterns = PATTERNS,
    .param_names = PARAMS,
    .value_names = (const char *const[]){"scale", "beta", "multiplier", "shift", "diff_min", NULL},
    .usual_params = "scale=0.1",
    .parse_params = parse_params,
    .sample_params = sample_params,
    .estimate = estimate,
    .allow = allow,
    .diagnose = diagnose,
    .figure_names = {"lsb_from_true_where_defined", "lsb_from_true_where_undefined"},
    .measure = measure,
};
REGISTER_OPERATION(QUANTIZED_SOFTMAX)
