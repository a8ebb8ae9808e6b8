#include "reference/patterns.h"

#include <glib.h>
#include <math.h>

static bool on_diagonal(const draw *at) { return at->index == at->line % at->length; }

// The exponents of the type's least and greatest numbers.
static double least_octave(const element_type *type) {
  return type->digits ? type->min_exponent + 1 - type->digits : 0;
}
static double top_octave(const element_type *type) { return log2(type->highest); }

// Unsigned integers are centred in their range.
static double normal(const draw *at) { return 4 * at->normal + (at->type->lowest == 0 ? 128 : 0); }
static double shifted(const draw *at) { return normal(at) - 100; }

// Each line sees one more element than the one before; a few long lines see growing shares.
static double causal(const draw *at) {
  const size_t period = MIN(at->lines, at->length);
  const size_t seen = (at->line % period + 1) * at->length / (period == 1 ? 2 : period);
  return at->index < MAX(seen, 1) ? normal(at) : -INFINITY;
}

static double narrow(const draw *at) { return exp2(between(-24, 0, at->a)) * at->normal; }
static double wide(const draw *at) {
  return -0.75 * MIN(least_octave(at->type), -149) * (at->b - at->uniform);
}
static double offset(const draw *at) { return signed_power(4, 12, at->a) + 90 * at->uniform; }
static double negative(const draw *at) { return -between(104, 900, at->a) - 20 * at->uniform; }
static double huge(const draw *at) {
  return signed_power(12, MIN(at->type->digits + 6, top_octave(at->type)), at->a) + 8 * normal(at);
}
static double any_size(const draw *at) {
  return signed_power(least_octave(at->type) - 1, top_octave(at->type), at->uniform);
}
static double subnormal(const draw *at) {
  return signed_power(least_octave(at->type) - 1, at->type->min_exponent + 6, at->uniform);
}
static double flat(const draw *at) {
  return at->b < 0.2 ? 0 : signed_power(-4, MIN(40, top_octave(at->type)), at->a);
}
static double rising(const draw *at) { return 200 * at->a * (position_in_line(at) - at->b); }
static double falling(const draw *at) { return -rising(at); }
static double lines_apart(const draw *at) { return normal(at) + (at->line % 2 ? 100 : -100); }
static double ties(const draw *at) { return round(at->normal) * between(0.1, 9, at->a); }

static double extreme(const draw *at) {
  const double top = at->type->highest;
  const double VALUES[] = {
      top, at->type->lowest, top - type_spacing(at->type, top), 0.3 * top, -0.3 * top, 0, -0.0, 1};
  return VALUES[(size_t)(at->uniform * (1 + at->a * (G_N_ELEMENTS(VALUES) - 1)))];
}

// One element towers over the rest, so its logarithm is of 1 + tiny.
static double spike(const draw *at) {
  return 8 * at->b + (at->index == at->spot
                          ? between(5, -0.75 * MIN(least_octave(at->type), -149), at->a)
                          : at->normal);
}

// Each term after the first is about half an ULP of it: a running sum errs the same way every time.
static double plateau(const draw *at) {
  return at->index ? -M_LN2 * MAX(at->type->digits, 24) - between(-0.6, 1.4, at->a) : 0;
}

// Many equal terms, each small enough to tempt a kernel to leave it out of the sum.
static double peak_and_floor(const draw *at) {
  return at->index == at->spot ? 0 : -between(6, 18, at->a);
}

static double two_levels(const draw *at) { return at->uniform < at->b ? 0 : -3 * at->a; }

static double masked(const draw *at) {
  return at->index == at->spot || at->uniform > at->a ? normal(at) : -INFINITY;
}

// Only the end survives, so an online softmax starts on -inf.
static double masked_head(const draw *at) { return at->index < at->spot ? -INFINITY : normal(at); }

static double masked_finite(const draw *at) {
  const double MASKS[] = {-1e4, MAX(-1e9, at->type->lowest), at->type->lowest};
  return at->index < at->spot ? normal(at) : MASKS[(size_t)(3 * at->a)];
}

static double masked_lines(const draw *at) { return at->line % 2 ? normal(at) : -INFINITY; }

static double each_peak(const draw *at) { return on_diagonal(at) ? 120 : normal(at); }
static double each_survivor(const draw *at) { return on_diagonal(at) ? normal(at) : -INFINITY; }
static double each_mask(const draw *at) { return on_diagonal(at) ? -INFINITY : normal(at); }
static double each_nan(const draw *at) { return on_diagonal(at) ? NAN : normal(at); }
static double each_masked_nan(const draw *at) { return on_diagonal(at) ? -NAN : -INFINITY; }
static double each_infinity(const draw *at) { return on_diagonal(at) ? INFINITY : normal(at); }

// In a long line the loss of one term hides in the sum's own error, unless few terms count.
static bool is_at_block_edge(const draw *at) {
  const size_t block = MAX((size_t)1 << g_bit_storage(at->length) >> 6, 1);
  return ((at->index + 1) & (block - 1)) < 2 || at->index + 2 >= at->length;
}

static double ends(const draw *at) {
  const bool last = at->index + 1 == at->length;
  switch (at->line % END_PROBES) {
  case 0:
    return at->uniform - (is_at_block_edge(at) ? 0 : 40);
  case 1:
    return last ? 120 : normal(at);
  case 2:
    return last ? NAN : normal(at);
  case 3:
    return last ? -INFINITY : normal(at);
  case 4:
    return at->index ? normal(at) : 120;
  default:
    return at->index == at->spot ? 120 : normal(at);
  }
}

// Each line takes one of the patterns before this one: none may disturb its neighbour.
static double mixed(const draw *at) {
  size_t others = 0;
  while (LOGIT_PATTERNS[others].value != mixed) {
    others++;
  }
  return LOGIT_PATTERNS[(size_t)(fmod(at->a * 1e4, 1) * (double)others)].value(at);
}

// A peak past the first quarter upsets a maximum that was guessed or kept running. Some way after
// it, from the next element to the last, comes a value that the recovery must not lose: mostly
// at a power of two, and so in the peak's lane.
static double after_peak(const draw *at) {
  static const double LATER[] = {NAN, INFINITY, NAN, 200};
  const size_t peak = (size_t)((double)at->length * between(0.25, 1, at->a));
  const size_t reach = (size_t)1 << (int)(at->b * (g_bit_storage(at->length - peak) + 1));
  const size_t distance = at->line % 3 ? reach : 1 + (at->spot & (reach - 1));
  if (at->index == MIN(peak + distance, at->length - 1)) {
    return LATER[at->line % G_N_ELEMENTS(LATER)];
  }
  return at->index == peak ? 100 : normal(at);
}

// The rows that models make, from N(0, 4²).

static double causal_finite(const draw *at) { return MAX(causal(at), at->type->lowest); }
static double temperature(const draw *at) { return normal(at) / 0.1; }

// About 50 are left, or half of a short line.
static double top_k(const draw *at) {
  const bool kept = at->index == at->spot || at->uniform < MIN(50 / (double)at->length, 0.5);
  return kept ? normal(at) : -INFINITY;
}

static bool is_padding(const draw *at) { return at->index < at->length / 4; }
static double left_padded(const draw *at) { return is_padding(at) ? at->type->lowest : normal(at); }
static double left_padded_1e4(const draw *at) { return normal(at) - (is_padding(at) ? 1e4 : 0); }

// A quarter of the line, anywhere in it, is not lowered by 1e9.
static double sliding_window(const draw *at) {
  const size_t width = (at->length + 3) / 4;
  const size_t start = at->spot % (at->length - width + 1);
  const bool seen = at->index >= start && at->index < start + width;
  return seen ? normal(at) : MAX(normal(at) - 1e9, at->type->lowest);
}

static double alibi(const draw *at) {
  return MAX(normal(at) - 0.25 * (double)(at->length - 1 - at->index), at->type->lowest);
}

// By N(0, 60²), from Box and Muller's transform.
static double row_offsets(const draw *at) {
  return normal(at) + 60 * sqrt(-2 * log(at->a)) * cos(2 * G_PI * at->b);
}

// The rest reach about 12, so one token leads by 50: in the last eighth, or at the start.
static double confident_late(const draw *at) {
  return at->index == at->length - 1 - at->spot / 8 ? 62 : normal(at);
}
static double confident_first(const draw *at) { return at->index ? normal(at) : 62; }

#define MODEL_ROW_PATTERNS(...)                                                                    \
  PATTERN(causal_finite, INPUTS_MASKED, __VA_ARGS__),                                              \
      PATTERN(temperature, INPUTS_WIDE, __VA_ARGS__), PATTERN(top_k, INPUTS_MASKED, __VA_ARGS__),  \
      PATTERN(left_padded, INPUTS_MASKED, __VA_ARGS__),                                            \
      PATTERN(left_padded_1e4, INPUTS_MASKED, __VA_ARGS__),                                        \
      PATTERN(sliding_window, INPUTS_MASKED, __VA_ARGS__),                                         \
      PATTERN(alibi, INPUTS_WIDE, __VA_ARGS__),                                                    \
      PATTERN(row_offsets, INPUTS_FAR_FROM_0, __VA_ARGS__),                                        \
      PATTERN(confident_late, INPUTS_PEAKED, __VA_ARGS__),                                         \
      PATTERN(confident_first, INPUTS_PEAKED, __VA_ARGS__)

const pattern LOGIT_PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY, .wears_sum = true),
    PATTERN(shifted, INPUTS_FAR_FROM_0),
    PATTERN(narrow, INPUTS_TINY),
    PATTERN(wide, INPUTS_WIDE),
    PATTERN(offset, INPUTS_FAR_FROM_0),
    PATTERN(negative, INPUTS_FAR_FROM_0),
    PATTERN(huge, INPUTS_FAR_FROM_0),
    PATTERN(any_size, INPUTS_WIDE),
    PATTERN(extreme, INPUTS_SPECIAL),
    PATTERN(subnormal, INPUTS_TINY),
    PATTERN(flat, INPUTS_TIES, .wears_sum = true),
    PATTERN(rising, INPUTS_WIDE, .wears_sum = true),
    PATTERN(falling, INPUTS_WIDE),
    PATTERN(lines_apart, INPUTS_FAR_FROM_0),
    PATTERN(ties, INPUTS_TIES),
    PATTERN(spike, INPUTS_PEAKED),
    PATTERN(plateau, INPUTS_TIES, .wears_sum = true),
    PATTERN(peak_and_floor, INPUTS_TIES),
    PATTERN(two_levels, INPUTS_TIES, .wears_sum = true),
    PATTERN(causal, INPUTS_MASKED),
    PATTERN(masked, INPUTS_MASKED),
    PATTERN(masked_head, INPUTS_MASKED),
    PATTERN(masked_finite, INPUTS_MASKED),
    PATTERN(masked_lines, INPUTS_MASKED),
    PATTERN(each_peak, INPUTS_PEAKED, .is_diagonal = true),
    PATTERN(each_survivor, INPUTS_MASKED, .is_diagonal = true),
    PATTERN(each_mask, INPUTS_MASKED, .is_diagonal = true),
    PATTERN(each_nan, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(each_masked_nan, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(each_infinity, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(ends, INPUTS_SPECIAL, .probes_ends = true),
    PATTERN(mixed, INPUTS_SPECIAL),
    MODEL_ROW_PATTERNS(.is_timed = false),
    PATTERN(after_peak, INPUTS_SPECIAL, .needs_long_lines = true),
    {0},
};

// Where e^x rounds to 0, stops being normal, and overflows.
static double to_zero(const draw *at) { return M_LN2 * (least_octave(at->type) - 1); }
static double to_subnormal(const draw *at) { return M_LN2 * at->type->min_exponent; }
static double to_infinity(const draw *at) { return M_LN2 * top_octave(at->type); }

static double whole_range(const draw *at) {
  return between(to_zero(at) - 1, to_infinity(at) + 1, at->uniform);
}
static double normal_results(const draw *at) {
  return to_subnormal(at) * between(-0.99, 0.99, at->uniform);
}
static double small(const draw *at) { return signed_power(-6 - at->type->digits, 1, at->uniform); }
static double underflowing(const draw *at) {
  return between(to_zero(at) - 1, to_subnormal(at) + 1, at->uniform);
}
static double overflowing(const draw *at) { return to_infinity(at) + between(-2, 1, at->uniform); }

// Where range reduction cancels most, or switches to the next table entry.
static double near_steps(const draw *at) {
  const double steps = exp2(floor(8 * at->a));
  return round(whole_range(at) / M_LN2 * steps) / steps * M_LN2 *
         (1 + ldexp(at->normal, 2 - at->type->digits));
}

// The floats around overflow, the least normal result, the least subnormal one, and half of that.
static double thresholds(const draw *at) {
  const double edges[] = {to_infinity(at), to_subnormal(at), to_zero(at) + M_LN2};
  const double edge = edges[(size_t)(3 * at->uniform)] - M_LN2 / 2 * floor(3 * at->a);
  return edge + 2 * type_spacing(at->type, edge) * at->normal;
}

// Where a table's index or a special case is decided exactly.
static double round_numbers(const draw *at) {
  const double steps = exp2(floor(6 * at->a));
  return round(whole_range(at) * steps) / steps;
}

static double each_trough(const draw *at) { return on_diagonal(at) ? to_zero(at) + 4 : normal(at); }

const pattern EXPONENT_PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY, .wears_sum = true),
    PATTERN(whole_range, INPUTS_WIDE),
    PATTERN(normal_results, INPUTS_ORDINARY),
    PATTERN(small, INPUTS_TINY),
    PATTERN(underflowing, INPUTS_TINY),
    PATTERN(overflowing, INPUTS_FAR_FROM_0),
    PATTERN(near_steps, INPUTS_ORDINARY),
    PATTERN(thresholds, INPUTS_SPECIAL),
    PATTERN(round_numbers, INPUTS_ORDINARY),
    PATTERN(any_size, INPUTS_WIDE),
    PATTERN(extreme, INPUTS_SPECIAL),
    PATTERN(subnormal, INPUTS_TINY),
    PATTERN(masked, INPUTS_MASKED),
    PATTERN(each_peak, INPUTS_PEAKED, .is_diagonal = true),
    PATTERN(each_trough, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(each_mask, INPUTS_MASKED, .is_diagonal = true),
    PATTERN(each_nan, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(each_infinity, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(ends, INPUTS_SPECIAL, .probes_ends = true),
    {0},
};

static double near_one(const draw *at) { return copysign(1, at->normal) + small(at); }

const pattern UNARY_PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY, .wears_sum = true),
    PATTERN(whole_range, INPUTS_WIDE),
    PATTERN(any_size, INPUTS_WIDE),
    PATTERN(small, INPUTS_TINY),
    PATTERN(subnormal, INPUTS_TINY),
    PATTERN(near_one, INPUTS_ORDINARY),
    PATTERN(round_numbers, INPUTS_ORDINARY),
    PATTERN(extreme, INPUTS_SPECIAL),
    PATTERN(each_mask, INPUTS_MASKED, .is_diagonal = true),
    PATTERN(each_nan, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(each_infinity, INPUTS_SPECIAL, .is_diagonal = true),
    PATTERN(ends, INPUTS_SPECIAL, .probes_ends = true),
    {0},
};

// The masks that models use, a line of each. The first has the most, since it may be the only one.
static double model_masks(const draw *at) {
  const double place = (double)(at->index + 1) / (double)at->length;
  const double lowest = at->type->lowest;
  switch (at->line % 4) {
  case 0: // nine in ten, scattered
    return at->index && at->uniform < 0.9 ? (place <= 0.9 ? -INFINITY : lowest) : normal(at);
  case 1:
    return at->index && place > 0.5 ? -INFINITY : normal(at);
  case 2:
    return place <= 0.9 ? -1e4 : normal(at);
  default:
    return at->index && place > 0.75 ? lowest : normal(at);
  }
}

static double subnormal_results(const draw *at) {
  return at->index ? between(to_zero(at), to_subnormal(at), at->uniform) : 0;
}

const pattern TIMING_PATTERNS[] = {
    PATTERN(normal, INPUTS_ORDINARY, .is_timed = true),
    PATTERN(causal, INPUTS_MASKED, .is_timed = true),
    PATTERN(shifted, INPUTS_FAR_FROM_0, .is_timed = true),
    {.name = "masked",
     .kind = INPUTS_MASKED,
     .value = model_masks,
     .is_timed = true,
     .needs_floats = true},
    PATTERN(subnormal, INPUTS_TINY, .is_timed = true, .needs_floats = true),
    {.name = "underflowing",
     .kind = INPUTS_TINY,
     .value = subnormal_results,
     .is_timed = true,
     .needs_floats = true},
    MODEL_ROW_PATTERNS(.is_timed = true, .needs_floats = true),
    {0},
};
