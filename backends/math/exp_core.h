// The exponential that every kernel shares. Constants come from scripts/sollya.
//
//   x = n ln 2 + r,  n a multiple of 1/entries,  e^x = 2^n (1 + (e^r - 1))
//
// n is rounded by adding a large constant, the anchor, whose spacing is 1/entries. That leaves n in
// the low bits of the sum t, from where a shift builds 2^n. Adding k to the anchor scales the
// result by exactly 2^k, for free. Errors below are relative, in units of u = 2^-24.
#pragma once

#include "backends/simd/simd.h"

#define LOG2_E 0x1.715476p0f
#define LN2_EXCESS 0x1.05c61p-29f // of the nearest float over ln 2

// The steps that rely on IEEE rounding, cancellation or underflow. A layer whose v_fma falls short
// of that supplies its own.
#ifndef v_fma_strict
#define v_fma_strict v_fma
#endif

typedef struct {
  float entries;
  vf32 (*power)(vf32 t);          // 2^n, if that is a normal number
  vf32 (*excess)(vf32 r, vf32 t); // e^r - 1
} exp_method;

// 127 is the exponent's bias.
INLINE float exp_anchor(const exp_method *method, float k) {
  return 0x1.8p23f / method->entries + (127 + k);
}

INLINE vf32 exp_round(vf32 x, vf32 anchor) { return v_fma_strict(x, v_set(LOG2_E), anchor); }

// x - n ln 2 with ln 2 as one float, which is short by n LN2_EXCESS.
INLINE vf32 exp_reduce_roughly(vf32 x, vf32 n) { return v_fma_strict(n, v_set(-0x1.62e43p-1f), x); }

INLINE vf32 exp_reduce(vf32 x, vf32 n) {
  return v_fma(n, v_set(LN2_EXCESS), exp_reduce_roughly(x, n));
}

// e^x 2^k = *power (1 + the result), for |x| < 2^11.
INLINE vf32 exp_split(const exp_method *method, vf32 x, vf32 t, vf32 anchor, vf32 *power) {
  *power = method->power(t);
  return method->excess(exp_reduce(x, v_sub(t, anchor)), t);
}

INLINE vf32 exp_scaled(const exp_method *method, vf32 x, vf32 anchor) {
  vf32 power;
  const vf32 excess = exp_split(method, x, exp_round(x, anchor), anchor, &power);
  return v_fma_strict(power, excess, power);
}

INLINE vf32 linear(vf32 r, float slope, float offset) {
  return v_fma(r, v_set(slope), v_set(offset));
}

INLINE vf32 whole_power(vf32 t) { return v_bits_shift_left(t, 23); }

// Within 1.77 u before rounding.
INLINE vf32 excess_p5(vf32 r, vf32 t) {
  (void)t;
  const vf32 square = v_mul(r, r);
  const vf32 high = linear(r, 0x1.1062d4p-7f, 0x1.572a1ap-5f);
  return v_fma(v_fma(high, square, linear(r, 0x1.5557aep-3f, 0x1.fffdfcp-2f)), square, r);
}

// Within 0.06 u before rounding.
INLINE vf32 excess_p6(vf32 r, vf32 t) {
  (void)t;
  const vf32 square = v_mul(r, r);
  const vf32 high =
      v_fma(square, v_set(0x1.694c8cp-10f), linear(r, 0x1.12397ep-7f, 0x1.555a26p-5f));
  return v_fma(v_fma(high, square, linear(r, 0x1.555492p-3f, 0x1.fffffap-2f)), square, r);
}

// Shifting t puts n's whole part in the exponent and its eighths j below it, so an entry holds the
// bits of 2^(j/8) less the bias and those eighths.
#define EIGHTH(j, bits) ((bits) - 0x3f800000u - ((j) << 20))
#define EIGHTHS(b0, b1, b2, b3, b4, b5, b6, b7)                                                    \
  {EIGHTH(0, b0), EIGHTH(1, b1), EIGHTH(2, b2), EIGHTH(3, b3),                                     \
   EIGHTH(4, b4), EIGHTH(5, b5), EIGHTH(6, b6), EIGHTH(7, b7)}
#define POWERS_OF_EIGHTHS                                                                          \
  0x3f800000, 0x3f8b95c2, 0x3f9837f0, 0x3fa5fed7, 0x3fb504f3, 0x3fc5672a, 0x3fd744fd, 0x3feac0c7
#define EIGHTHS_OF(list) EIGHTHS(list)

INLINE vf32 power_from(const uint32_t table[8], vf32 t) {
  return v_bits_add(v_lookup8(table, t), v_bits_shift_left(t, 20));
}

INLINE vf32 eighth_power(vf32 t) {
  static const uint32_t TABLE[8] = EIGHTHS_OF(POWERS_OF_EIGHTHS);
  return power_from(TABLE, t);
}

// 1.08771 * 2^(j/8). With that factor the entries' rounding errors span 0.09 u instead of 1.06 u.
INLINE vf32 eighth_power_in_proportion(vf32 t) {
  static const uint32_t TABLE[8] = EIGHTHS(0x3f8b3a3e, 0x3f97d424, 0x3fa59202, 0x3fb48e45,
                                           0x3fc4e5be, 0x3fd6b7da, 0x3fea26de, 0x3fff5829);
  return power_from(TABLE, t);
}

// Within 0.44 u.
INLINE vf32 excess_p3(vf32 r, vf32 t) {
  (void)t;
  return v_fma(linear(r, 0x1.555654p-3f, 0x1.000876p-1f), v_mul(r, r), r);
}

// The error has one sign, and spans 0.64 u.
INLINE vf32 excess_p3_one_sided(vf32 r, vf32 t) {
  (void)t;
  return v_fma(linear(r, 0x1.555d8cp-3f, 0x1.000a44p-1f), v_mul(r, r), r);
}

// For 64 entries. Within 0.12 u.
INLINE vf32 excess_p2(vf32 r, vf32 t) {
  (void)t;
  return v_mul(linear(r, 0x1.fffffep-2f, 0x1.00003ep0f), r);
}

// Also makes up for the rounding of eighth_power's entries. Within 0.1 u, roundings included.
INLINE vf32 excess_p4_corrected(vf32 r, vf32 t) {
  static const union {
    float value[8];
    uint32_t bits[8];
  } TABLE_ERRORS = {.value = {0, -0x1.9c0c22p-27f, 0x1.125002p-25f, -0x1.0a355p-25f,
                              0x1.26055cp-26f, 0x1.67a1cap-28f, -0x1.f9c304p-27f,
                              -0x1.a5217cp-28f}};
  const vf32 curve = v_fma(linear(r, 0x1.550c22p-5f, 0x1.555c78p-3f), r, v_set(0x1.000002p-1f));
  return v_add(v_fma(curve, v_mul(r, r), v_lookup8(TABLE_ERRORS.bits, t)), r);
}

static const exp_method EXP_P5 = {.entries = 1, .power = whole_power, .excess = excess_p5};
static const exp_method EXP_P6 = {.entries = 1, .power = whole_power, .excess = excess_p6};
static const exp_method EXP_LUT8_P3 = {.entries = 8, .power = eighth_power, .excess = excess_p3};
static const exp_method EXP_PRECISE = {
    .entries = 8, .power = eighth_power, .excess = excess_p4_corrected};

// Off by a constant factor, so it serves only in ratios.
static const exp_method EXP_LUT8_P3_IN_PROPORTION = {
    .entries = 8, .power = eighth_power_in_proportion, .excess = excess_p3_one_sided};

#if V_HAS_FEXPA
static const exp_method EXP_FEXPA = {.entries = 64, .power = v_fexpa, .excess = excess_p2};
#endif

#if V_FAST_LOOKUP
#define EXP_FAST EXP_LUT8_P3
#define EXP_IN_PROPORTION EXP_LUT8_P3_IN_PROPORTION
#else
#define EXP_FAST EXP_P6
#define EXP_IN_PROPORTION EXP_P6
#endif
