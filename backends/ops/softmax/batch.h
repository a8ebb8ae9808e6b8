// softmax's steps for the row driver: each pass over a batch, and their order.
#pragma once

#include "backends/ops/softmax/centres.h"
#include "backends/ops/softmax/operations.h"
#include "backends/ops/softmax/shares.h"
#include "backends/ops/softmax/sum.h"

enum {
  SHARE_GRAIN = 4 * V_MAX_LANES, // a block
  LONGEST_SCANNED = 8192,        // a longer row would leave the cache between its scan and its sum
};

// `lifts` makes a softmax's results without subnormal products; precise ones always are.
INLINE summed_strip summed_strip_of(const softmax_variant *variant, bool lifts, const batch *b,
                                    window w, vf32 *peak, vf32 *normaliser, vf32 *normaliser_low) {
  const line_state *state = b->state;
  lifts &= keeps_terms(variant);
  *peak = keeps_terms(variant) ? v_set(0)
                               : load_per_line(w, variant->logarithm ? state->peak : state->centre);
  *normaliser = v_mul(load_per_line(w, state->normaliser), v_set(lifts ? LIFT : 1));
  *normaliser_low = variant->precise ? load_per_line(w, state->normaliser_low) : v_set(0);
  return (summed_strip){
      .lifted = lifts || variant->precise,
      .s = strip_of(b, keeps_terms(variant) ? b->kept : b->x, b->y, w),
      .peak = peak,
      .normaliser = normaliser,
      .normaliser_low = normaliser_low,
      .scale = type_bytes(b->y.type) == 1 ? ((const softmax_plan *)b->call->state)->scale : 1};
}

// Of the narrow types, only bf16 reaches down to f32's subnormal numbers. So its results are always
// lifted, and the others' are flushed.
INLINE bool always_lifts(uint32_t type) { return SUBNORMALS_MAY_STALL && type == ULPB_BF16; }

INLINE void output_strip(const softmax_variant *variant, bool lifts, const batch *b, window w) {
  vf32 peak, normaliser, normaliser_low;
  output_pass(variant, summed_strip_of(variant, lifts, b, w, &peak, &normaliser, &normaliser_low));
}

// log_softmax saves a term by starting with a vector held, one that its centre has taken in: a
// row's last, whole or not, or the columns' first, unless that would break up a block. Returns how
// far that moves the strip's start.
INLINE size_t hold_one(accumulator sum, strip *s, bool is_new) {
  if (is_row(s->kind)) {
    const size_t tail = strip_tail(*s);
    const size_t last = s->length - (tail ? tail : v_lanes());
    if (is_new) {
      *sum.held = tail ? strip_load_tail_unordered(*s) : strip_load(*s, last, false);
    }
    s->length = last;
    return 0;
  }
  if (!is_new || s->length % 4 == 0) {
    return 0;
  }
  *sum.held = strip_load(*s, 0, false);
  strip_skip(s, 1);
  s->length--;
  return 1;
}

INLINE void load_sum(const softmax_variant *variant, const line_state *state, window w,
                     accumulator sum) {
  if (!is_row(w.kind) && w.start) {
    w_load(state->sum + w.line, sum.total.low, sum.total.high);
    *sum.held = variant->logarithm ? v_load(state->peak + w.line) : v_set(0);
  }
}

// A row's lanes are added up after the next row's sum. Right after its own, that long chain of
// steps would hold up all that follows.
typedef struct {
  _Alignas(64) double lanes[V_MAX_LANES];
  double *total; // NULL if no row waits
} late_total;

INLINE void clear_total(late_total *late) {
  late->total = NULL;
  if (V_OVERLAPS_BLOCKS) { // GCC cannot see that they are written before they are read
    w_store(late->lanes, w_set(0), w_set(0));
  }
}

INLINE void settle_total(const late_total *late) {
  if (late->total) {
    vf64 low, high;
    w_load(late->lanes, &low, &high);
    *late->total = w_reduce_add(low, high);
  }
}

// `late` may be NULL.
INLINE void store_sum(const softmax_variant *variant, line_state *state, window w, accumulator sum,
                      int at_peak, late_total *late) {
  if (V_OVERLAPS_BLOCKS && late && w.kind == ROW && !w.start) {
    settle_total(late);
    w_store(late->lanes, *sum.total.low, *sum.total.high);
    late->total = state->sum + w.line;
  } else if (is_row(w.kind)) {
    const double total = w_reduce_add(*sum.total.low, *sum.total.high);
    state->sum[w.line] = __builtin_expect(w.start != 0, 0) ? state->sum[w.line] + total : total;
  } else {
    w_store(state->sum + w.line, *sum.total.low, *sum.total.high);
  }
  if (variant->logarithm && is_row(w.kind)) {
    v_scatter(state->peak + w.line, 1, 1, *sum.held);
    state->ties[w.line] = (float)(at_peak - 1);
  } else if (variant->logarithm) {
    v_store(state->peak + w.line, *sum.held);
  }
}

// What the strips of a sum pass have in common.
typedef struct {
  bool may_be_far;
  bool guessed; // the centres may be less than the maxima
  bool emits;   // it also writes the output of the same row of `earlier`
  const batch *earlier;
  size_t later; // rows of the next batch whose maxima it finds
  late_total *late;
  term_range range;
} sum_pass;

// `part` is what is left of the window. Returns false if it stopped.
INLINE bool sum_part(const softmax_variant *variant, sum_pass pass, vf32 centre, const batch *b,
                     window w, window part) {
  line_state *state = b->state;
  DECLARE_FRAME(f, variant, pass.may_be_far, pass.range, centre);
  f.is_guess = !pass.may_be_far && (pass.guessed || !V_OVERLAPS_BLOCKS);
  strip s = strip_of(b, b->x, b->kept, part);
  DECLARE_ACCUMULATOR(sum);
  vf32 peak, normaliser, normaliser_low;
  load_sum(variant, state, part, sum);
  const size_t start = part.start + (variant->logarithm ? hold_one(sum, &s, !part.start) : 0);
  const size_t end = start + s.length;
  summed_strip output = summed_strip_of(variant, always_lifts(b->y.type), pass.earlier, w, &peak,
                                        &normaliser, &normaliser_low);
  output.s.length = pass.emits ? output.s.length : 0;
  output_edges(variant, &output);
  vf32 largest = v_set(-V_INFINITY);
  const bool scans = w.line < pass.later;
  const window later_window =
      row_window(ROW, w.line + (scans ? b->count : 0), scans ? b->length : 0);
  later_row later = {.s = strip_of(b, b->x, b->x, later_window), .largest = &largest};
  sum_blocks(variant, f, sum, &s,
             (neighbours){.earlier = w.kind == ROW ? &output : NULL,
                          .later = V_OVERLAPS_BLOCKS && w.kind == ROW ? &later : NULL});
  output_forward(variant, output);
  if (scans) {
    state->later_centre[w.line] = finish_scan(later);
  }

  int at_peak = 1;
  if (__builtin_expect(is_stopped(f, s, f.is_guess && pass.guessed && !is_row(w.kind)), 0)) {
    if (variant->logarithm && is_row(w.kind)) { // a greater element is to come
      sum_add(sum.total, term_of(variant, f, sum, *sum.held));
    }
    store_sum(variant, state, part, sum, at_peak, NULL);
    state->summed[w.line] = end - s.length;
    __atomic_store_n(&state->stopped, true, __ATOMIC_RELAXED); // shares have a thread each
    return false;
  }
  sum_rest(variant, f, sum, s, &at_peak);
  store_sum(variant, state, part, sum, at_peak, pass.late);
  state->summed[w.line] = w.start + w.length;
  return true;
}

// Goes on from where the window's lines stand, unless they stopped before it.
INLINE void sum_strip(const softmax_variant *variant, sum_pass pass, const batch *b, window w) {
  const line_state *state = b->state;
  const window part = unsummed_part(state, w);
  if (part.length && part.start == state->summed[w.line]) {
    sum_part(variant, pass, load_per_line(w, state->centre), b, w, part);
  }
}

// From sums to normalisers.
INLINE void finish_batch(const softmax_variant *variant, bool of_rows, const batch *b) {
  if (b->shares) {
    join_shares(variant, of_rows, b);
  }
  finish_lines(variant, of_rows || b->shares, b->state, b->shares ? b->shares->count : b->count);
  if (b->shares) {
    spread_results(variant, b);
  }
}

// One variant's passes, compiled for one format.
typedef struct {
  const softmax_variant *variant;
  pass_format format;
  pass_function *sample, *find_maxima, *scale_terms, *sum_near, *sum_far;
  void (*finish)(const batch *b, bool of_rows);
} softmax_passes;

// Shares must have the same centre.
INLINE void share_centres(const batch *b) {
  if (b->shares) {
    share_maxima(((line_state *)b->state)->centre, b->shares->count, b->count);
  }
}

INLINE bool is_worth_guessing(const softmax_passes *passes, const batch *b) {
  return !passes->variant->precise &&
         b->length > LONGEST_UNGUESSED * (is_row(passes->format.kind) ? v_lanes() : 1);
}

// Whether the sum pass finds the maxima of the next batch, which then needs no guess. With fewer
// registers, that costs more than a guess.
INLINE bool looks_ahead(const softmax_variant *variant, pass_format format, const batch *b) {
  return V_OVERLAPS_BLOCKS && format.kind == ROW && !variant->precise &&
         b->length >= 4 * v_lanes() && b->length <= LONGEST_SCANNED;
}

// Returns false if the guesses are of no use, as when the samples are masked.
INLINE bool guess_centres(const softmax_passes *passes, const batch *b) {
  if (!is_worth_guessing(passes, b) || !may_guess(b->guesses)) {
    return false;
  }
  run_pass_in_turn(b, passes->sample);
  share_centres(b);
  return centres_within(b->state, b->count, FARTHEST_GUESS);
}

// Sums what is left of each line around its maximum.
static __attribute__((noinline)) void sum_exactly(const softmax_passes *passes, const batch *b,
                                                  bool has_maxima) {
  line_state *state = b->state;
  const bool rises = state->stopped;
  state->guessed = false;
  state->range.above = V_INFINITY; // a NaN may hide a line's maximum, and must still be reached
  if (rises) {
    keep_guesses(state, b->count);
  }
  if (!has_maxima) {
    run_pass(b, passes->find_maxima);
    share_centres(b);
  }
  if (rises) {
    scale_sums(state, b->count);
  }
  if (rises && keeps_terms(passes->variant)) {
    run_pass(b, passes->scale_terms);
  }
  const bool near = !passes->variant->precise && centres_within(state, b->count, NEAR_PEAK);
  run_pass(b, near ? passes->sum_near : passes->sum_far);
}

INLINE void begin_batch(const softmax_variant *variant, const batch *b, const batch *earlier) {
  line_state *state = b->state;
  state->range = range_for(variant, b->shares ? b->shares->length : b->length);
  state->earlier = earlier;
  state->later = 0;
  state->stopped = false;
}

INLINE void reduce_batch(const softmax_passes *passes, const batch *b, const batch *earlier) {
  line_state *state = b->state;
  const bool known = V_OVERLAPS_BLOCKS && b->lines_before && state->later;
  begin_batch(passes->variant, b, earlier);
  for (size_t line = 0; known && line < b->count; line++) {
    state->centre[line] = state->later_centre[line];
    state->summed[line] = 0;
  }
  state->guessed = !known && guess_centres(passes, b);
  if (state->guessed) {
    run_pass(b, passes->sum_near);
    state->earlier = NULL;
  } else if (looks_ahead(passes->variant, passes->format, b)) {
    state->later = b->lines_after;
  }
  if (state->stopped) {
    note_miss(b->guesses);
  }
  if (!state->guessed || state->stopped) {
    sum_exactly(passes, b, known);
  }
  passes->finish(b, is_row(passes->format.kind));
}

// Defines the softmax_variant `name` from its fields, and the function that finishes its batches.
#define DEFINE_VARIANT(name, ...)                                                                  \
  static const softmax_variant name = {__VA_ARGS__};                                               \
  static void name##_finish(const batch *b, bool of_rows) { finish_batch(&(name), of_rows, b); }

#define SUM_BATCH(of, format, far, b)                                                              \
  const line_state *state = (b)->state;                                                            \
  const bool emits = (format).kind == ROW && !(of).precise && state->earlier;                      \
  const batch earlier = batch_in(format, emits ? state->earlier : (b));                            \
  late_total late;                                                                                 \
  clear_total(&late);                                                                              \
  const sum_pass pass = {.late = &late,                                                            \
                         .may_be_far = (far),                                                      \
                         .guessed = state->guessed,                                                \
                         .emits = emits,                                                           \
                         .later = looks_ahead(&(of), format, b) ? state->later : 0,                \
                         .earlier = &earlier,                                                      \
                         .range = state->range};                                                   \
  FOR_EACH_STRIP(format, b, sum_strip, &(of), pass);                                               \
  settle_total(&late)

// Defines ROW_STEPS(name) for a variant. The last arguments are the fields of a pass_format.
#define DEFINE_STEPS(name, of, ...)                                                                \
  static const pass_format name##_format = {__VA_ARGS__};                                          \
  static void name##_sample(const batch *b) {                                                      \
    batch whole = *b;                                                                              \
    whole.segment = b->length;                                                                     \
    if (!b->first_element) {                                                                       \
      FOR_EACH_STRIP(name##_format, &whole, sample_strip, b->state);                               \
    }                                                                                              \
  }                                                                                                \
  static void name##_find_maxima(const batch *b) {                                                 \
    line_state *state = b->state;                                                                  \
    const bool resumes = !(of).precise && state->stopped;                                          \
    FOR_EACH_STRIP(name##_format, b, max_strip, state, resumes);                                   \
  }                                                                                                \
  static void name##_scale_terms(const batch *b) {                                                 \
    if (keeps_terms(&(of))) {                                                                      \
      FOR_EACH_STRIP(name##_format, b, scale_terms, b->state);                                     \
    }                                                                                              \
  }                                                                                                \
  static void name##_sum_near(const batch *b) {                                                    \
    if (!(of).precise) {                                                                           \
      SUM_BATCH(of, name##_format, false, b);                                                      \
    }                                                                                              \
  }                                                                                                \
  static void name##_sum_far(const batch *b) {                                                     \
    if (name##_format.type != ULPB_S8 &&                                                           \
        name##_format.type != ULPB_U8) { /* bytes are never far */                                 \
      SUM_BATCH(of, name##_format, true, b);                                                       \
    }                                                                                              \
  }                                                                                                \
  static void name##_emit(const batch *b) {                                                        \
    if (keeps_terms(&(of)) && (name##_format.type == ULPB_F32 && !name##_format.streams            \
                                   ? subnormals_stall()                                            \
                                   : always_lifts(name##_format.type))) {                          \
      FOR_EACH_STRIP(name##_format, b, output_strip, &(of), true);                                 \
    } else {                                                                                       \
      FOR_EACH_STRIP(name##_format, b, output_strip, &(of), false);                                \
    }                                                                                              \
  }                                                                                                \
  static const softmax_passes name##_passes = {.variant = &(of),                                   \
                                               .format = {__VA_ARGS__},                            \
                                               .sample = name##_sample,                            \
                                               .find_maxima = name##_find_maxima,                  \
                                               .scale_terms = name##_scale_terms,                  \
                                               .sum_near = name##_sum_near,                        \
                                               .sum_far = name##_sum_far,                          \
                                               .finish = of##_finish};                             \
  static void name##_reduce(batch *b, const batch *earlier) {                                      \
    reduce_batch(&name##_passes, b, earlier);                                                      \
  }

// The steps for f32 that is not in contiguous rows, and the fields of a row_operation that has
// those and name##_rows.
#define DEFINE_STRIDED_STEPS(name, variant)                                                        \
  DEFINE_STEPS(name##_strided_rows, variant, .kind = STRIDED_ROW, .type = ULPB_F32)                \
  DEFINE_STEPS(name##_columns, variant, .kind = COLUMNS, .type = ULPB_F32, .resumes = true)
#define F32_STEPS(name)                                                                            \
  .inputs = 1, .rows = ROW_STEPS(name##_rows), .strided_rows = ROW_STEPS(name##_strided_rows),     \
  .columns = ROW_STEPS(name##_columns), .resumes_columns = true, .neutral = -V_INFINITY,           \
  .share_grain = SHARE_GRAIN
