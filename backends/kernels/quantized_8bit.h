// quantized_softmax of 8-bit input. There are only 256 gaps, so `prepare` tabulates their terms. A
// long row with 8-bit output never leaves byte lanes: it sums each byte of the terms apart, and
// then looks its outputs up in a table of its own.
//
// The sum has 64 bits, so the same arithmetic goes on where TensorFlow Lite's overflows.
#pragma once

#include "backends/kernels/quantized_rows.h"

enum { GAPS = 256, TERM_BYTES = 3, LEAST_BYTE_ROW = 128, LONGEST_BYTE_ROW = 1 << 23 };

typedef struct {
  size_t scratch_per_thread;
  fixed_gain gain;    // from a gap to Q5.26
  int32_t widest_gap; // that counts: -diff_min

  // How many gaps there are up to the last that matters: to each byte, and whose term is 2^i or
  // more.
  uint16_t live_in_byte[TERM_BYTES];
  uint16_t live_from_bit[31];

  _Alignas(128) int32_t terms[GAPS];    // Q0.31
  uint8_t term_bytes[TERM_BYTES][GAPS]; // of Q12.19
  uint8_t edge[2 * GAPS];               // zeros, then as many of all ones
} byte_plan;
_Static_assert(sizeof(byte_plan) <= ULPB_STATE_BYTES, "the plan is the call's state");

INLINE vint computed_byte_term(const byte_plan *plan, vint gap) {
  const vint shifted = i_shift_left(i_sub(i_set(0), gap), plan->gain.shift);
  return i_and(exp_q31(i_mul_q31(shifted, i_set(plan->gain.multiplier))),
               where_less(gap, i_set(plan->widest_gap + 1)));
}

INLINE vint byte_term(const void *plan, vint gap) {
#if I_HAS_LOOKUP
  return i_lookup(((const byte_plan *)plan)->terms, GAPS, gap);
#else
  return computed_byte_term(plan, gap);
#endif
}

static const char *quantized_8bit_prepare(const ulpb_call *call, size_t *scratch_bytes) {
  byte_plan *plan = call->state;
  *plan =
      (byte_plan){.gain = gain_of_product(call->params[ULPB_INPUT_SCALE], call->params[ULPB_BETA])};
  plan->gain.shift += 26;
  if (plan->gain.shift < 1) {
    return "beta * scale * 2^26 must exceed 1";
  }
  if (plan->gain.shift > 31) {
    plan->gain = (fixed_gain){INT32_MAX, 31};
  }
  plan->widest_gap = (31 << 26) >> plan->gain.shift;
  for (size_t gap = 0; gap < GAPS; gap += i_lanes()) {
    const vint term = computed_byte_term(plan, i_add(i_indices(), i_set((int32_t)gap)));
    i_store(plan->terms + gap, term);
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
  return reserve_terms(call, scratch_bytes);
}

INLINE void invert_byte_sums(quantized_batch *batch) {
  for (size_t row = 0; row < batch->rows; row += i_lanes()) {
    i_store(batch->fraction + row, reciprocal_q31(i_load(batch->fraction + row)));
  }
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

// Flipping both sign bits changes no difference, so `peak` is as stored.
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

INLINE void look_up_outputs(const quantized_batch *batch, size_t row, vbyte peak) {
  const byte_plan *plan = batch->plan;
  const row_scaling by = scaling_of(batch, row, 1, 1);
  const size_t live = plan->live_from_bit[by.shift - 1]; // smaller terms round to 0
  _Alignas(128) uint8_t outputs[GAPS] = {0};
  for (size_t gap = 0; gap < live; gap += i_lanes()) {
    i_store_u8(outputs + gap, scaled_term(i_load(plan->terms + gap), by, 1));
  }
  const size_t last = batch->length - b_lanes();
  const uint8_t *x = batch->x + row * batch->length;
  uint8_t *y = batch->y + row * batch->length;
  const vbyte flip = b_set((uint8_t)batch->y_flip);
  const vbyte last_gap = b_sub(peak, b_load(x + last)); // before y overwrites it
  for (size_t at = 0; at < last; at += b_lanes()) {
    b_store(y + at, b_xor(b_lookup(outputs, live, b_sub(peak, b_load(x + at))), flip));
  }
  b_store(y + last, b_xor(b_lookup(outputs, live, last_gap), flip));
}

static void batch_in_byte_lanes(quantized_batch *batch) {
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
  invert_byte_sums(batch);
  for (size_t row = 0; row < rows; row++) {
    look_up_outputs(batch, row, b_set(peaks[row]));
  }
}

static void sum_and_invert_in_word_lanes(quantized_batch *batch) {
  sum_terms(batch, 1, byte_term);
  invert_byte_sums(batch);
}

static void batch_to_8_bits(quantized_batch *batch) {
  if (batch->length >= LEAST_BYTE_ROW && batch->length >= b_lanes() &&
      batch->length <= LONGEST_BYTE_ROW) {
    batch_in_byte_lanes(batch);
  } else {
    sum_and_invert_in_word_lanes(batch);
    scale_terms(batch, 1, 1);
  }
}

static void batch_to_16_bits(quantized_batch *batch) {
  sum_and_invert_in_word_lanes(batch);
  scale_terms(batch, 1, 2);
}

static void quantized_8bit_in_one_thread(const ulpb_call *call) {
  const int32_t flip = call->inputs[0]->type == ULPB_S8 ? 0x80 : 0;
  if (call->outputs[0]->type == ULPB_S16) {
    for_each_batch(call, flip, 0x8000, batch_to_16_bits);
  } else {
    for_each_batch(call, flip, flip, batch_to_8_bits);
  }
}

static inline void quantized_8bit(const ulpb_call *call) {
  if (!split_rows_across_threads(call, quantized_8bit_in_one_thread)) {
    quantized_8bit_in_one_thread(call);
  }
}
