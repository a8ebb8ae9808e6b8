// With a step h between inputs, a wave's value and slope at input i are those at input 0, turned
// through the angle i h.
#include <math.h>

#include "reference/sweep/fits.h"
#include "reference/vectorised.h"

enum { BLOCK = 128, BLOCKS = LONGEST_STRETCH / BLOCK, LEAST_SAMPLES = 7 };

// The turns err by less than this much of the amplitude. So values below NEAR_ZERO of it are left
// to the operation's own filter.
#define TOLERANCE 0x1p-50
#define NEAR_ZERO 0x1p-9

// Of the angles within a block, and of those at which blocks start.
typedef struct {
  double step;
  double sin_within[BLOCK], cos_within[BLOCK];
  double sin_at_block[BLOCKS], cos_at_block[BLOCKS];
} turns;

typedef struct {
  double value, slope; // at the first input
  double amplitude;    // as far as the stretch shows it
  bool is_tangent;     // the function is value / slope
} wave;

// A thread meets the 256 stretches of a binade one after the other.
static const turns *turns_for(double step) {
  static _Thread_local turns kept;
  for (int i = 0; kept.step != step && i < BLOCK; i++) {
    sincos(i * step, &kept.sin_within[i], &kept.cos_within[i]);
  }
  for (int i = 0; kept.step != step && i < BLOCKS; i++) {
    sincos(i * BLOCK * step, &kept.sin_at_block[i], &kept.cos_at_block[i]);
  }
  kept.step = step;
  return &kept;
}

static size_t largest_in_size(const double *values, size_t count) {
  size_t best = 0;
  for (size_t i = 1; i < count; i++) {
    best = fabs(values[i]) > fabs(values[best]) ? i : best;
  }
  return best;
}

// The slope is taken from the input on which it has most effect.
static wave sinusoid_through(const stretch *s, const turns *by) {
  const size_t within = largest_in_size(by->sin_within, BLOCK);
  const size_t block = largest_in_size(by->sin_at_block, s->count / BLOCK);
  const bool is_far = fabs(by->sin_at_block[block]) > fabs(by->sin_within[within]);
  const double sine = is_far ? by->sin_at_block[block] : by->sin_within[within];
  const double cosine = is_far ? by->cos_at_block[block] : by->cos_within[within];
  const double rise = stretch_truth(s, is_far ? block * BLOCK : within) - s->value[0] * cosine;
  return (wave){.value = s->value[0], .slope = rise / sine, .amplitude = hypot(s->value[0], rise)};
}

static wave tangent_through(const stretch *s) {
  const double length = hypot(s->value[0], 1);
  return (wave){
      .value = s->value[0] / length, .slope = 1 / length, .amplitude = 1, .is_tangent = true};
}

static inline wave turned(wave w, double sine, double cosine) {
  return (wave){.value = w.value * cosine + w.slope * sine,
                .slope = w.slope * cosine - w.value * sine,
                .is_tangent = w.is_tangent};
}

static inline wave at_block(const wave *w, const turns *by, size_t block) {
  return turned(*w, by->sin_at_block[block], by->cos_at_block[block]);
}

static inline double height(wave start, const turns *by, size_t within, bool is_tangent) {
  const wave here = turned(start, by->sin_within[within], by->cos_within[within]);
  return is_tangent ? here.value / here.slope : here.value;
}

static bool predicts_samples(const stretch *s, const wave *w, const turns *by) {
  bool predicts = isnormal(w->amplitude);
  for (size_t i = 0; predicts && i < s->sample_count; i++) {
    const double y =
        height(at_block(w, by, s->index[i] / BLOCK), by, s->index[i] % BLOCK, w->is_tangent);
    predicts = fabs(y - s->value[i]) < TOLERANCE * (w->is_tangent ? 1 + y * y : w->amplitude);
  }
  return predicts;
}

// Near a zero, a pole or a power of two.
static inline bool is_doubtful(double y, double least, double most) {
  return (fabs(y) < least) | (fabs(y) > most) | is_beside_power_of_two(y);
}

// Returns whether any is doubtful.
VECTORISED static bool fill_block(wave start, const turns *by, double least, double most,
                                  double *restrict y) {
  int64_t doubtful = 0;
  if (start.is_tangent) {
#pragma omp simd reduction(| : doubtful)
    for (size_t i = 0; i < BLOCK; i++) {
      y[i] = height(start, by, i, true);
      doubtful |= is_doubtful(y[i], least, most);
    }
  } else {
#pragma omp simd reduction(| : doubtful)
    for (size_t i = 0; i < BLOCK; i++) {
      y[i] = height(start, by, i, false);
      doubtful |= is_doubtful(y[i], least, INFINITY);
    }
  }
  return doubtful;
}

static void fill(const stretch *s, const wave *w, const turns *by) {
  const double least = NEAR_ZERO * w->amplitude;
  const double most = w->is_tangent ? 1 / NEAR_ZERO : INFINITY;
  double *y = stretch_estimates(s);
  for (size_t start = 0; start < s->count; start += BLOCK) {
    const bool has_doubt = fill_block(at_block(w, by, start / BLOCK), by, least, most, y + start);
    for (size_t i = start; has_doubt && i < start + BLOCK; i++) {
      if (is_doubtful(y[i], least, most)) {
        y[i] = stretch_truth(s, i);
      }
    }
  }
}

bool fit_wave(stretch *s) {
  const double step = stretch_input(s, 1) - stretch_input(s, 0);
  if (s->count < BLOCK || !isfinite(step)) {
    return false;
  }
  stretch_sample(s, LEAST_SAMPLES);
  const turns *by = turns_for(step);
  wave w = sinusoid_through(s, by);
  w = predicts_samples(s, &w, by) ? w : tangent_through(s);
  if (!predicts_samples(s, &w, by)) {
    return false;
  }
  fill(s, &w, by);
  return true;
}
