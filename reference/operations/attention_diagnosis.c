// Finds the cause of attention_softmax's error by redoing the line with each suspected misreading
// of its steps. What is left is softmax's to explain.
#include <float.h>
#include <math.h>

#include "reference/exponentials.h"
#include "reference/hypothesis.h"
#include "reference/operations/attention.h"
#include "reference/sums.h"

#define MASKED_ROW_CAUSE "a wholly masked row must give zeros"
#define ROUNDING_CAUSE                                                                             \
  "w is rounded before its maximum is subtracted, which costs more the larger w is"

static double cap(const attention_steps *s, double w) {
  return s->softcap > 0 ? s->softcap * tanh(w / s->softcap) : w;
}

// Each gives an element's w.
typedef double reading(const attention_steps *s, double x, double mask);

static double cap_last(const attention_steps *s, double x, double mask) {
  return cap(s, s->scale * x + mask);
}
static double cap_first(const attention_steps *s, double x, double mask) {
  return s->scale * cap(s, x) + mask;
}
static double mask_first(const attention_steps *s, double x, double mask) {
  return cap(s, s->scale * x) + s->scale * mask;
}
static double no_cap(const attention_steps *s, double x, double mask) {
  return s->scale * x + mask;
}
static double no_scale(const attention_steps *s, double x, double mask) { return cap(s, x) + mask; }
static double no_mask(const attention_steps *s, double x, double mask) {
  (void)mask;
  return cap(s, s->scale * x);
}
static double finite_mask_is_infinite(const attention_steps *s, double x, double mask) {
  return cap(s, s->scale * x) + (mask <= -100 ? -INFINITY : mask);
}
static double rounded_once(const attention_steps *s, double x, double mask) {
  return (float)(cap(s, s->scale * x) + mask);
}
static double rounded_twice(const attention_steps *s, double x, double mask) {
  return (float)cap(s, s->scale * x) + (float)mask;
}

static bool steps_fit(const wrong_line *seen, attention_steps steps) {
  g_autofree double *predicted = g_new(double, seen->in->length);
  attention_estimate(seen->in, steps, predicted);
  return is_reproduced(seen, predicted);
}

static bool reading_fits(const wrong_line *seen, reading *w_of) {
  const attention_steps steps = attention_steps_of(seen->in);
  g_autofree double *w = g_new(double, steps.kept + 1);
  for (size_t i = 0; i < steps.kept; i++) {
    w[i] = w_of(&steps, steps.x[i], steps.mask ? steps.mask[i] : 0);
  }
  return steps_fit(seen,
                   (attention_steps){.x = w, .kept = steps.kept, .scale = 1, .sink = steps.sink});
}

static const char *test_readings(const wrong_line *seen) {
  static const struct {
    reading *w_of;
    const char *cause;
  } SUSPECTS[] = {
      {cap_last, "the cap comes after the mask, so a masked element does not vanish"},
      {mask_first, "the mask is scaled too"},
      {no_cap, "softcap is left out"},
      {no_scale, "the scale is left out"},
      {no_mask, "the mask is left out, or read from another place"},
      {cap_first, "the cap comes before the scale"},
      {rounded_once, ROUNDING_CAUSE},
      {rounded_twice, ROUNDING_CAUSE},
      {finite_mask_is_infinite,
       "a finite mask is taken as -inf, though nothing larger is beside it"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(SUSPECTS); i++) {
    if (reading_fits(seen, SUSPECTS[i].w_of)) {
      return SUSPECTS[i].cause;
    }
  }
  return NULL;
}

static bool kept_fits(const wrong_line *seen, size_t kept) {
  attention_steps steps = attention_steps_of(seen->in);
  steps.kept = kept;
  return kept <= seen->in->length && steps_fit(seen, steps);
}

static bool has_dropped_junk(const line *in, size_t input) {
  const double *values = in->input[input];
  return values && !(line_maximum(values + in->length - in->dropped, in->dropped) < INFINITY);
}

static const char *test_causal(const wrong_line *seen) {
  const line *in = seen->in;
  if (isnan(in->got[seen->index]) &&
      (has_dropped_junk(in, ATTENTION_X) || has_dropped_junk(in, ATTENTION_MASK))) {
    return GUESS("what causal drops reaches the result: it is kept, or -inf is only added to it");
  }
  const size_t kept = in->length - in->dropped;
  size_t written = in->length;
  while (written && in->got[written - 1] == 0) {
    written--;
  }
  if (!kept_fits(seen, kept + 1) && !kept_fits(seen, kept - 1) && !kept_fits(seen, written)) {
    return NULL;
  }
  return written > kept ? "causal keeps too many columns: row i of q x k ends at column i + k - q"
                        : "causal keeps too few columns: row i of q x k ends at column i + k - q";
}

static bool sink_fits(const wrong_line *seen, double sink) {
  attention_steps steps = attention_steps_of(seen->in);
  steps.sink = sink;
  return steps_fit(seen, steps);
}

static const char *test_sink(const wrong_line *seen) {
  const attention_steps steps = attention_steps_of(seen->in);
  if (sink_fits(seen, steps.scale * steps.sink)) {
    return "the sink is scaled too";
  }
  if (sink_fits(seen, -INFINITY)) {
    return "the sink is left out";
  }
  if (sink_fits(seen, cap(&steps, steps.sink))) {
    return "the sink is capped too";
  }
  // The results add up to 1 / (1 + the sink's term over all the others').
  const double times = round((1 / estimate_sum(seen->in->got, steps.kept) - 1) /
                             (1 / estimate_sum(seen->truth, steps.kept) - 1));
  return times >= 2 && times <= (double)seen->in->length + 64 &&
                 sink_fits(seen, steps.sink + log(times))
             ? "the sink is counted more than once, as for each block or lane"
             : NULL;
}

static bool has_saturated_cap(const attention_steps *steps) {
  const double size =
      fmax(line_maximum(steps->x, steps->kept), -line_minimum(steps->x, steps->kept));
  return steps->softcap > 0 && fabs(steps->scale) * size > 44 * steps->softcap;
}

static const char *diagnose_nan(const attention_row *row) {
  if (row->peak == -INFINITY || line_maximum(row->logits, row->steps.kept) == -INFINITY) {
    return MASKED_ROW_CAUSE;
  }
  if (has_saturated_cap(&row->steps)) {
    return GUESS("tanh gives inf / inf where it should saturate");
  }
  if (row->steps.scale < 0) {
    return GUESS("the maximum is found before a negative scale is applied");
  }
  return fabs(row->peak) > 80 ? GUESS("it does not subtract the maximum of w and the sink") : NULL;
}

static const char *diagnose_softmax(const line *in, const attention_row *row, size_t index,
                                    double truth) {
  const size_t kept = row->steps.kept;
  if (index >= kept) {
    return "a place that causal drops must be 0";
  }
  if (row->peak == -INFINITY) { // where a plain softmax gives NaN
    return MASKED_ROW_CAUSE;
  }
  g_autofree double *got = g_new(double, kept + 1);
  memcpy(got, in->got, kept * sizeof *got);
  got[kept] = 1 - estimate_sum(got, kept);
  line plain = softmax_line(row->logits, kept + (row->steps.sink != -INFINITY), in->types);
  plain.got = got;
  return softmax_diagnose(&plain, index, got[index], truth);
}

const char *attention_diagnose(const line *in, size_t index, double got, double truth) {
  g_auto(attention_row) row = attention_row_of(in, attention_steps_of(in));
  g_autofree double *truths = g_new(double, in->length);
  attention_estimate(in, row.steps, truths);
  const wrong_line seen = {.in = in, .truth = truths, .index = index};
  const char *cause = is_truncated(&seen, in->length) ? TRUNCATION_CAUSE : NULL;
  if (!cause && in->params->value[ULPB_CAUSAL] != 0) {
    cause = test_causal(&seen);
  }
  if (!cause && isnan(got)) {
    cause = diagnose_nan(&row);
  }
  if (!cause && isfinite(row.steps.sink)) {
    cause = test_sink(&seen);
  }
  cause = cause ? cause : test_readings(&seen);
  return cause ? cause : diagnose_softmax(in, &row, index, truth);
}

const char *attention_loss(const line *in, size_t index, double got, double truth) {
  g_auto(attention_row) row = attention_row_of(in, attention_steps_of(in));
  if (attention_overflows(&row, true)) {
    return "scale * x, or its sum with the mask, overflows f32";
  }
  const attention_steps *steps = &row.steps;
  if (steps->scale == 1 && !steps->mask && steps->softcap == 0) {
    return diagnose_softmax(in, &row, index, truth);
  }
  // What is far beyond the rounding of w comes of the sum.
  const double size = fabs(row.peak) - log(MAX(truth, FLT_TRUE_MIN));
  const double roundings = fabs(got - truth) / (MAX(got, truth) * 16 * FLT_EPSILON);
  if (size > 1e4 || roundings < size) {
    return ROUNDING_CAUSE;
  }
  return roundings < steps->softcap ? GUESS("tanh has an absolute error, which softcap multiplies")
                                    : diagnose_softmax(in, &row, index, truth);
}
