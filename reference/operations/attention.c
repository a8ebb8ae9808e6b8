// attention_softmax: y = e^w / (the sum of e^w + e^sink), with w = cap(scale x) + mask.
//
// That is a softmax of the elements that `causal` keeps, with the sink as one more.
#include "reference/operations/attention.h"

#include <math.h>

#include "reference/exponentials.h"
#include "reference/parameters.h"
#include "reference/sums.h"
#include "reference/vectorised.h"

static const char *const PARAMS[] = {
    [ULPB_ATTENTION_SCALE] = "scale", [ULPB_SOFTCAP] = "softcap", [ULPB_CAUSAL] = "causal", NULL};

static bool parse_flag(const char *text, double *flag) {
  *flag = strcmp(text, "1") == 0 || g_ascii_strcasecmp(text, "true") == 0;
  return *flag == 1 || strcmp(text, "0") == 0 || g_ascii_strcasecmp(text, "false") == 0;
}

static char *parse_params(char *const values[], type_pair types, parameters *result) {
  (void)types;
  *result = (parameters){.count = 3, .value = {[ULPB_ATTENTION_SCALE] = 1}};
  const char *scale = values[ULPB_ATTENTION_SCALE];
  const char *softcap = values[ULPB_SOFTCAP];
  const char *causal = values[ULPB_CAUSAL];
  double *cap = &result->value[ULPB_SOFTCAP];
  if (scale && !parse_f32(scale, &result->value[ULPB_ATTENTION_SCALE])) {
    return g_strdup_printf("scale=%s is impossible: it is a finite f32", scale);
  }
  if (softcap && !(parse_f32(softcap, cap) &&
                   (g_ascii_strtod(softcap, NULL) == 0 || (*cap > 0 && isnormal((float)*cap))))) {
    return g_strdup_printf("softcap=%s is impossible: it is a positive normal f32, or 0 for none",
                           softcap);
  }
  return causal && !parse_flag(causal, &result->value[ULPB_CAUSAL])
             ? g_strdup_printf("causal is 0 or 1, not '%s'", causal)
             : NULL;
}

static char *sample_params(random_source *random, type_pair types) {
  static const char *const SCALES[] = {"1",   "1",   "0.125", "0.125", "0.08838835", "0.08838835",
                                       "0.7", "0.7", "3.3",   "1e-4",  "-0.6",       "0"};
  static const char *const SOFTCAPS[] = {"1", "30", "50", "0.3", "1e4"};
  const char *const float_types[] = {"f32", types.input->name};
  GString *text = g_string_new("scale=");
  g_string_append(text, SCALES[random_below(random, G_N_ELEMENTS(SCALES))]);
  if (random_below(random, 5) == 0) {
    g_string_append_printf(text, ",softcap=%s",
                           SOFTCAPS[random_below(random, G_N_ELEMENTS(SOFTCAPS))]);
  }
  g_string_append(text, random_below(random, 3) ? "" : ",causal=1");
  const size_t inputs = random_below(random, 5);
  if (inputs >= 2) {
    g_string_append_printf(text, ",mask=%s", float_types[random_below(random, 2)]);
  }
  if (inputs == 4) {
    g_string_append_printf(text, ",sink=%s", float_types[random_below(random, 2)]);
  }
  return g_string_free(text, FALSE);
}

static bool is_causal(const parameters *params) { return params->value[ULPB_CAUSAL] != 0; }

attention_steps attention_steps_of(const line *in) {
  return (attention_steps){.x = in->input[ATTENTION_X],
                           .mask = in->input[ATTENTION_MASK],
                           .kept = in->length - in->dropped,
                           .scale = in->params->value[ULPB_ATTENTION_SCALE],
                           .softcap = in->params->value[ULPB_SOFTCAP],
                           .sink = in->input[ATTENTION_SINK] ? in->input[ATTENTION_SINK][0]
                                                             : -INFINITY};
}

// A double holds scale x exactly.
VECTORISED static void fill_scores_and_logits(attention_row row) {
  const attention_steps steps = row.steps;
  for (size_t i = 0; i < steps.kept; i++) {
    row.scores[i] = steps.scale * steps.x[i];
  }
  for (size_t i = 0; i < steps.kept && steps.softcap > 0; i++) {
    row.scores[i] = steps.softcap * tanh(row.scores[i] / steps.softcap);
  }
  for (size_t i = 0; i < steps.kept; i++) {
    row.logits[i] = row.scores[i] + row.mask[i];
  }
}

// Adds back what the mask's addition lost, so that scores count even beside -FLT_MAX.
VECTORISED static void subtract_peak(attention_row row) {
  for (size_t i = 0; i < row.softmax.length; i++) {
    row.logits[i] -= row.peak;
  }
  for (size_t i = 0; i < row.steps.kept && row.steps.mask; i++) {
    const double lost = exact_addition(row.scores[i], row.mask[i]).low;
    row.logits[i] += isfinite(lost) ? lost : 0;
  }
}

attention_row attention_row_of(const line *in, attention_steps steps) {
  static const parameters ZERO_MASKED_ROWS = {
      .count = ULPB_FIRST_POST_OP,
      .value = {[ULPB_SRC_SCALE] = 1, [ULPB_DST_SCALE] = 1, [ULPB_ZERO_MASKED_ROWS] = 1}};
  attention_row row = {.steps = steps, .scores = g_new(double, 3 * steps.kept + 1)};
  row.mask =
      steps.mask ? steps.mask : memset(row.scores + steps.kept, 0, steps.kept * sizeof(double));
  row.logits = row.scores + 2 * steps.kept;
  row.softmax = softmax_line(row.logits, steps.kept + 1, in->types);
  row.softmax.params = &ZERO_MASKED_ROWS;
  fill_scores_and_logits(row);
  row.logits[steps.kept] = steps.sink;
  row.peak = line_maximum(row.logits, row.softmax.length);
  if (isfinite(row.peak)) {
    subtract_peak(row);
  }
  return row;
}

void attention_row_clear(attention_row *row) { g_free(row->scores); }

void attention_estimate(const line *in, attention_steps steps, double *y) {
  g_auto(attention_row) row = attention_row_of(in, steps);
  g_autofree double *with_sink = g_new(double, row.softmax.length);
  normalise_line(&row.softmax, with_sink);
  memcpy(y, with_sink, steps.kept * sizeof *y);
  memset(y + steps.kept, 0, (in->length - steps.kept) * sizeof *y);
}

static void estimate(const line *in, double *const output[]) {
  attention_estimate(in, attention_steps_of(in), output[0]);
}

typedef struct {
  attention_row row;
  normaliser *sum;
} attention_memo;

static void *new_memo(const line *in) {
  attention_memo *memo = g_new(attention_memo, 1);
  memo->row = attention_row_of(in, attention_steps_of(in));
  memo->sum = softmax_new_memo(&memo->row.softmax);
  return memo;
}

static void free_memo(void *kept) {
  attention_memo *memo = kept;
  attention_row_clear(&memo->row);
  softmax_free_memo(memo->sum);
  g_free(memo);
}

// The logits are the filter's: 2^29 times closer than any kernel's w is asked to be.
static void exact(mpfr_t result, const line *in, size_t output, size_t index, const void *kept) {
  const attention_memo *memo = kept;
  if (index < in->length - in->dropped) {
    softmax_exact(result, &memo->row.softmax, output, index, memo->sum);
  } else {
    mpfr_set_zero(result, 1);
  }
}

static const operation ATTENTION_SOFTMAX = {
    .name = "attention_softmax",
    .along_axis = true,
    .last_axis_only = true,
    .scales_error = true,
    .amplifies = true,
    .input_count = 1,
    .optional_count = 2,
    .output_count = 1,
    .inputs = {{.name = "x"},
               {.name = "mask",
                .extent = EXTENT_BROADCAST,
                .patterns = MASK_PATTERNS,
                .type_name = "f32"},
               {.name = "sink",
                .extent = EXTENT_BROADCAST,
                .patterns = SINK_PATTERNS,
                .type_name = "f32",
                .is_constant_on_axis = true}},
    .outputs = {{.name = "y"}},
    .takes = takes_narrow_floats,
    .range = {0, 1},
    .patterns = LOGIT_PATTERNS,
    .model_shapes = "12x128x128 12x197x197 8x512x512 4x128x2048 32x1x512 32x1x4096 8x4x8192",
    .param_names = PARAMS,
    .usual_params = "scale=0.125,mask=f32",
    .parse_params = parse_params,
    .sample_params = sample_params,
    .is_causal = is_causal,
    .estimate = estimate,
    .exact = exact,
    .new_memo = new_memo,
    .free_memo = free_memo,
    .allow = attention_allow,
    .diagnose = attention_diagnose,
    .loss = attention_loss,
};
REGISTER_OPERATION(ATTENTION_SOFTMAX)
