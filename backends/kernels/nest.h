// Turns tensor views of any rank and strides into a few long loops.
#pragma once

#include <stdbool.h>

#include <ulpbench/backend.h>

enum { MAX_OPERANDS = 6, NO_AXIS = ULPB_MAX_RANK };

static inline size_t type_bytes(uint32_t type) {
  static const uint8_t BYTES[] = {[ULPB_F64] = 8, [ULPB_F32] = 4, [ULPB_F16] = 2, [ULPB_BF16] = 2,
                                  [ULPB_S32] = 4, [ULPB_S16] = 2, [ULPB_S8] = 1,  [ULPB_U8] = 1};
  return BYTES[type];
}

static inline void *element_of(const ulpb_tensor *tensor, ptrdiff_t offset) {
  return (char *)tensor->data + offset * (ptrdiff_t)type_bytes(tensor->type);
}

static inline size_t element_count(const ulpb_tensor *tensor) {
  size_t count = 1;
  for (uint32_t dimension = 0; dimension < tensor->rank; dimension++) {
    count *= tensor->shape[dimension];
  }
  return count;
}

// One loop over all operands at once: the inputs, then the outputs. Steps are in elements.
typedef struct {
  size_t count;
  ptrdiff_t step[MAX_OPERANDS];
} loop;

// A call as nested loops. `around[0]` has the smallest step in the last operand, and always exists.
typedef struct {
  loop along; // the axis
  loop around[ULPB_MAX_RANK];
  size_t depth;
  size_t index[ULPB_MAX_RANK];
  ptrdiff_t offset[MAX_OPERANDS]; // of the current position
} nest;

static inline size_t at_most(size_t value, size_t limit) { return value < limit ? value : limit; }
static inline size_t magnitude(ptrdiff_t step) { return (size_t)(step < 0 ? -step : step); }

static inline loop loop_over(const ulpb_call *call, uint32_t dimension, size_t inputs,
                             size_t outputs) {
  loop result = {call->outputs[0]->shape[dimension], {0}};
  for (size_t i = 0; i < inputs + outputs; i++) {
    const ulpb_tensor *operand = i < inputs ? call->inputs[i] : call->outputs[i - inputs];
    result.count =
        operand->shape[dimension] > result.count ? operand->shape[dimension] : result.count;
    result.step[i] = operand->stride[dimension];
  }
  return result;
}

static inline bool loop_continues(const loop *inner, const loop *outer, size_t operands) {
  for (size_t i = 0; i < operands; i++) {
    if (outer->step[i] != inner->step[i] * (ptrdiff_t)inner->count) {
      return false;
    }
  }
  return true;
}

// Sorts the dimensions other than `axis` by step and merges those that continue each other.
// Returns false if there are no elements.
static inline __attribute__((always_inline)) bool
nest_open(nest *loops, const ulpb_call *call, uint32_t axis, size_t inputs, size_t outputs) {
  const size_t last = inputs + outputs - 1;
  const loop single = {1, {1, 1, 1, 1, 1, 1}};
  size_t found = 0;
  loops->along = single;
  loops->around[0] = single;
  for (uint32_t dimension = call->inputs[0]->rank; dimension-- > 0;) {
    if (call->inputs[0]->shape[dimension] == 0) {
      return false;
    }
    const loop next = loop_over(call, dimension, inputs, outputs);
    if (next.count > 1 && dimension == axis) {
      loops->along = next;
    } else if (next.count > 1) {
      size_t at = found++;
      for (; at > 0 && magnitude(loops->around[at - 1].step[last]) > magnitude(next.step[last]);
           at--) {
        loops->around[at] = loops->around[at - 1];
      }
      loops->around[at] = next;
    }
  }
  loops->depth = 1;
  for (size_t i = 1; i < found; i++) {
    loop *inner = &loops->around[loops->depth - 1];
    if (loop_continues(inner, &loops->around[i], last + 1)) {
      inner->count *= loops->around[i].count;
    } else {
      loops->index[loops->depth] = 0;
      loops->around[loops->depth++] = loops->around[i];
    }
  }
  for (size_t i = 0; i < MAX_OPERANDS; i++) {
    loops->offset[i] = 0;
  }
  return true;
}

// Advances every loop but `along` and `around[0]`, which are the caller's. False after the last.
static inline bool nest_next(nest *loops) {
  for (size_t level = 1; level < loops->depth; level++) {
    const loop *current = &loops->around[level];
    const bool wraps = ++loops->index[level] == current->count;
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
      loops->offset[i] += current->step[i] * (wraps ? 1 - (ptrdiff_t)current->count : 1);
    }
    if (!wraps) {
      return true;
    }
    loops->index[level] = 0;
  }
  return false;
}

// Makes the longest of the loops `around[0]`. Call it before the first nest_next.
static inline void nest_put_longest_first(nest *loops) {
  for (size_t level = 1; level < loops->depth; level++) {
    if (loops->around[level].count > loops->around[0].count) {
      const loop shorter = loops->around[0];
      loops->around[0] = loops->around[level];
      loops->around[level] = shorter;
    }
  }
}

// A dense tensor as rows along its last axis. There are none if it is empty.
static inline size_t dense_rows(const ulpb_tensor *tensor, size_t *length) {
  *length = tensor->rank ? tensor->shape[tensor->rank - 1] : 1;
  size_t rows = *length != 0;
  for (uint32_t dimension = 0; dimension + 1 < tensor->rank; dimension++) {
    rows *= tensor->shape[dimension];
  }
  return rows;
}
