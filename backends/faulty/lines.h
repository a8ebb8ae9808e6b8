// Reads and writes one line of a tensor of f32, f16 or bf16.
#pragma once

#include <math.h>
#include <string.h>

#include <ulpbench/backend.h>

typedef struct {
  const ulpb_tensor *tensor;
  ptrdiff_t start, step;
} row;

static inline float keep_digits(float value, int digits) {
  int exponent = 0;
  const float fraction = frexpf(value, &exponent);
  return ldexpf(rintf(ldexpf(fraction, digits)), exponent - digits);
}

static inline float with_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float truncate_to_bf16(float value) { return with_bits(bits_of(value) >> 16 << 16); }

// To nearest even.
static inline float round_to(uint32_t type, float value) {
  if (type != ULPB_BF16 || isnan(value)) {
    return type == ULPB_F16 ? (float)(_Float16)value : value;
  }
  return truncate_to_bf16(with_bits(bits_of(value) + 0x7fff + (bits_of(value) >> 16 & 1)));
}

static inline float load(row from, size_t i) {
  const ptrdiff_t at = from.start + (ptrdiff_t)i * from.step;
  if (from.tensor->type == ULPB_F32) {
    return ((const float *)from.tensor->data)[at];
  }
  return from.tensor->type == ULPB_F16
             ? (float)((const _Float16 *)from.tensor->data)[at]
             : with_bits((uint32_t)((const uint16_t *)from.tensor->data)[at] << 16);
}

static inline void store(row to, size_t i, float value) {
  const ptrdiff_t at = to.start + (ptrdiff_t)i * to.step;
  if (to.tensor->type == ULPB_F32) {
    ((float *)to.tensor->data)[at] = value;
  } else if (to.tensor->type == ULPB_F16) {
    ((_Float16 *)to.tensor->data)[at] = (_Float16)value;
  } else {
    ((uint16_t *)to.tensor->data)[at] = (uint16_t)(bits_of(round_to(ULPB_BF16, value)) >> 16);
  }
}
