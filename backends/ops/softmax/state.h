// What a batch keeps for its lines from one pass to the next.
#pragma once

#include "backends/layout/batch.h"
#include "backends/ops/softmax/terms.h"

// One entry per line, and room for a whole vector at the last.
enum { LINE_ENTRIES = BATCH_LINES + V_MAX_LANES };
typedef float line_entries[LINE_ENTRIES];

typedef struct {
  _Alignas(64) line_entries centre;
  line_entries later_centre; // the maximum of the same row in the next batch
  line_entries peak;         // the maximum, as log_softmax finds it
  line_entries ties;         // log_softmax: how many more elements equal the peak
  line_entries normaliser, normaliser_low;
  line_entries power, excess; // of the peak's term, on the way to the logarithm
  line_entries octaves;       // by which a centre has risen; later, of the sum over the peak's term
  double sum[LINE_ENTRIES];
  size_t summed[LINE_ENTRIES]; // elements so far; of columns, at the first line of each vector
  term_range range;
  const batch *earlier; // to be emitted during the next sum pass, or NULL
  size_t later;         // rows of the next batch whose maxima that pass is to find
  bool guessed;         // the centres may be less than the maxima
  bool stopped;         // some line has exceeded its ceiling
} line_state;
_Static_assert(sizeof(line_state) <= BATCH_STATE_BYTES, "it is a batch's state");
