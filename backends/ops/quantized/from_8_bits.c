// quantized_softmax of 8-bit input. There are only 256 gaps, so `prepare` tabulates their terms. A
// long row never leaves byte lanes: it sums each byte of the terms apart, and then looks its
// outputs up in a table of its own.
//
// The sum has 64 bits, so the same arithmetic goes on where TensorFlow Lite's overflows.
#include "backends/ops/quantized/passes.h"

enum { GAPS = 256, TERM_BYTES = 3, LEAST_BYTE_ROW = 64, LONGEST_BYTE_ROW = 1 << 23 };

typedef struct {
  size_t scratch_per_thread;
  fixed_gain gain;    // from a gap to Q5.26
  int32_t widest_gap; // whose term is not 0: TensorFlow Lite's -diff_min

  // Terms fall as the gap grows, so a look-up can stop early. These count the gaps up to the last
  // whose term has a nonzero byte i, and up to the last whose term is at least 2^i.
  uint16_t live_in_byte[TERM_BYTES];
  uint16_t live_from_bit[31];

  _Alignas(128) int32_t terms[GAPS];    // Q0.31
  uint8_t term_bytes[TERM_BYTES][GAPS]; // of Q12.19
  uint8_t edge[2 * GAPS];               // zeros, then as many of all ones
} byte_plan;
_Static_assert(sizeof(byte_plan) <= ULPB_STATE_BYTES, "the plan is the call's state");

INLINE vint computed_byte_term(const byte_plan *plan, vint gap) {
  const vint shifted = i_shift_left(i_sub(i_set(0), gap), plan->gain.shift);
  return n_and(exp_q31(i_mul_q31(shifted, i_set(plan->gain.multiplier))),
               where_less(gap, i_set(plan->widest_gap + 1)));
}

INLINE vint byte_term(const void *plan, vint gap) {
#if I_HAS_FLOATS // and so i_lookup
  return i_lookup(((const byte_plan *)plan)->terms, GAPS, gap);
#else
  return computed_byte_term(plan, gap);
#endif
}

const char *quantized_8bit_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  byte_plan *plan = call->state;
  *plan =
      (byte_plan){.gain = gain_of_product(call->params[ULPB_INPUT_SCALE], call->params[ULPB_BETA])};
  plan->gain.shift += 26;
  if (plan->gain.shift < 1) {
    return "beta * scale * 2^26 must exceed 1";
  }
  if (plan->gain.shift > 31) {
    plan->gain = (fixed_gain){.multiplier = INT32_MAX, .shift = 31};
  }
  plan->widest_gap = (31 << 26) >> plan->gain.shift;
  for (size_t gap = 0; gap < GAPS; gap += i_lanes()) {
    const vint term = computed_byte_term(plan, i_add(i_indices(), i_set((int32_t)gap)));
    n_store(plan->terms + gap, term);
    for (int byte = 0; byte < TERM_BYTES; byte++) {
      i_store_u8(plan->term_bytes[byte] + gap, i_shift_right(round_off(term, 12), 8 * byte));
    }
  }
  for (size_t gap = 0; gap < GAPS; gap++) {
    plan->edge[GAPS + gap] = UINT8_MAX;
    for (size_t byte = 0; byte < TERM_BYTES; byte++) {
      plan->live_in_byte[byte] = plan->term_bytes[byte][gap] ? gap + 1 : plan->live_in_byte[byte];
    }
    for (int bit = 0; plan->terms[gap] >> bit; bit++) {
      plan->live_from_bit[bit] = gap + 1;
    }
  }
  return reserve_terms(call, &plan->scratch_per_thread, scratch_bytes);
}

INLINE vint byte_reciprocal(const void *plan, vint fraction) {
  (void)plan;
  return reciprocal_q31(fraction);
}

// The maximum of at least b_lanes() bytes.
INLINE uint8_t peak_of_bytes(const uint8_t *x, size_t length, vbyte flip) {
  vbyte peak = b_xor(b_load(x + length - b_lanes()), flip);
  for (size_t at = 0; at + b_lanes() < length; at += b_lanes()) {
    peak = b_max(peak, b_xor(b_load(x + at), flip));
  }
  return b_reduce_max(peak);
}

INLINE void add_term_bytes(const byte_plan *plan, vbyte gap, vbyte kept, vint *low, vint *middle,
                           vint *high) {
  vint *const totals[TERM_BYTES] = {low, middle, high};
#pragma GCC unroll 3
  for (size_t byte = 0; byte < TERM_BYTES; byte++) {
    const vbyte found = b_lookup(plan->term_bytes[byte], plan->live_in_byte[byte], gap);
    *totals[byte] = b_accumulate(*totals[byte], b_and(found, kept));
  }
}

// `peak` is as x stores it, with no sign bit flipped: peak - x is the same modulo 256 either way.
INLINE uint64_t sum_by_bytes(const byte_plan *plan, const uint8_t *x, size_t length, vbyte peak) {
  vint low = i_set(0);
  vint middle = low;
  vint high = low;
  size_t at = 0;
  for (; at + b_lanes() <= length; at += b_lanes()) {
    add_term_bytes(plan, b_sub(peak, b_load(x + at)), b_set(UINT8_MAX), &low, &middle, &high);
  }
  if (at < length) {
    const vbyte not_yet_added = b_load(plan->edge + GAPS - b_lanes() + (length - at));
    add_term_bytes(plan, b_sub(peak, b_load(x + length - b_lanes())), not_yet_added, &low, &middle,
                   &high);
  }
  return (uint64_t)i_reduce_add(low) + ((uint64_t)i_reduce_add(middle) << 8) +
         ((uint64_t)i_reduce_add(high) << 16);
}

typedef struct {
  _Alignas(128) uint8_t bytes[2][GAPS]; // low, then high
  size_t live;
} output_table;

INLINE void store_outputs(uint8_t *y, size_t y_width, const output_table *table, vbyte gap,
                          vbyte flip) {
  const vbyte low = b_lookup(table->bytes[0], table->live, gap);
  if (y_width == 1) {
    b_store(y, b_xor(low, flip));
  } else {
    b_store_pairs(y, low, b_xor(b_lookup(table->bytes[1], table->live, gap), flip));
  }
}

INLINE void look_up_outputs(const quantized_batch *batch, size_t row, vbyte peak, size_t y_width) {
  const byte_plan *plan = batch->plan;
  const row_scaling by = scaling_of(batch, row, 1, y_width);
  output_table table;
  table.live = plan->live_from_bit[by.shift - 1]; // smaller terms round to 0
  __builtin_memset(table.bytes, 0, y_width * GAPS);
  for (size_t gap = 0; gap < table.live; gap += i_lanes()) {
    const vint steps =
        scaled_term(n_load(plan->terms + gap), i_set(by.reciprocal), i_set(by.shift), 1, y_width);
    for (size_t byte = 0; byte < y_width; byte++) {
      i_store_u8(table.bytes[byte] + gap, i_shift_right(steps, 8 * (int)byte));
    }
  }
  const size_t last = batch->length - b_lanes();
  const uint8_t *x = batch->x + row * batch->length;
  uint8_t *y = batch->y + row * batch->length * y_width;
  const vbyte flip = b_set((uint8_t)(batch->y_flip >> 8 * (y_width - 1)));
  const vbyte last_gap = b_sub(peak, b_load(x + last)); // before y overwrites it
  for (size_t at = 0; at < last; at += b_lanes()) {
    store_outputs(y + at * y_width, y_width, &table, b_sub(peak, b_load(x + at)), flip);
  }
  store_outputs(y + last * y_width, y_width, &table, last_gap, flip);
}

INLINE void batch_in_byte_lanes(quantized_batch *batch, size_t y_width) {
  uint8_t peaks[QUANTIZED_BATCH_ROWS];
  const size_t rows = batch->rows;
  const uint8_t flip = (uint8_t)batch->x_flip;
  for (size_t row = 0; row < rows; row++) {
    peaks[row] = peak_of_bytes(batch->x + row * batch->length, batch->length, b_set(flip)) ^ flip;
  }
  for (size_t row = 0; row < rows; row++) {
    const uint8_t *x = batch->x + row * batch->length;
    note_sum(batch, row, sum_by_bytes(batch->plan, x, batch->length, b_set(peaks[row])));
  }
  invert_sums(batch, byte_reciprocal);
  for (size_t row = 0; row < rows; row++) {
    look_up_outputs(batch, row, b_set(peaks[row]), y_width);
  }
}

INLINE void batch_of_bytes(quantized_batch *batch, size_t y_width) {
  if (batch->length >= LEAST_BYTE_ROW && batch->length >= b_lanes() &&
      batch->length <= LONGEST_BYTE_ROW) {
    batch_in_byte_lanes(batch, y_width);
  } else {
    batch_in_word_lanes(batch, 1, y_width, byte_term, byte_reciprocal);
  }
}

static void batch_to_8_bits(quantized_batch *batch) { batch_of_bytes(batch, 1); }
static void batch_to_16_bits(quantized_batch *batch) { batch_of_bytes(batch, 2); }

static void run_part(const void *context, const ulpb_call *call) {
  (void)context;
  const int32_t flip = call->inputs[0]->type == ULPB_S8 ? 0x80 : 0;
  if (call->outputs[0]->type == ULPB_S16) {
    for_each_batch(call, flip, 0x8000, batch_to_16_bits);
  } else {
    for_each_batch(call, flip, flip, batch_to_8_bits);
  }
}

void quantized_8bit(const ulpb_call *call) {
  const byte_plan *plan = call->state;
  run_dense_in_parts(call,
                     (part_job){.run = run_part, .scratch_per_thread = plan->scratch_per_thread});
}
