// What the files of attention_softmax share.
#pragma once

#include "reference/operations/softmax.h"

enum { ATTENTION_X, ATTENTION_MASK, ATTENTION_SINK };

// All that one line's result depends on.
typedef struct {
  const double *x;
  const double *mask; // or NULL
  size_t kept;        // elements that `causal` leaves
  double scale, softcap;
  double sink; // -inf if there is none
} attention_steps;

attention_steps attention_steps_of(const line *in);

// The softmax that those steps lead to: of the kept elements' w, and then the sink.
typedef struct {
  attention_steps steps;
  const double *mask; // zeros if there is none
  double *scores;     // scaled and capped, but not masked
  double peak;        // the largest w or sink, or NaN
  double *logits;     // less the peak, if that is finite
  line softmax;
} attention_row;

attention_row attention_row_of(const line *in, attention_steps steps);
void attention_row_clear(attention_row *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attention_row, attention_row_clear)

// Fills `y`, of the line's length.
void attention_estimate(const line *in, attention_steps steps, double *y);

extern const pattern MASK_PATTERNS[], SINK_PATTERNS[];

// Whether f32 cannot hold the peak, or for the textbook formula a step on the way.
bool attention_overflows(const attention_row *row, bool textbook);

bool attention_allow(const line *in, const line_bounds *bounds);
const char *attention_diagnose(const line *in, size_t index, double got, double truth);
const char *attention_loss(const line *in, size_t index, double got, double truth);
