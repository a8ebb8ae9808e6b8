// What kernels for RISC-V's vectors get wrong. Each is honest but for one fault. A vector is two
// registers: 8 floats at 128 bits. conduct.c has the faults of the calling convention.
#include <math.h>
#include <riscv_vector.h>

#include "backends/layout/nest.h"

typedef enum { HONEST, TAIL_AGNOSTIC, MASK_AGNOSTIC, EIGHT_LANES, DROPS_NAN } fault;

#define INLINED static inline __attribute__((always_inline))

// vfmax gives the other operand for a NaN, so those are counted apart.
INLINED float max_of(const float *x, size_t length, fault planted) {
  const size_t lanes = __riscv_vsetvlmax_e32m2();
  vfloat32m2_t peaks = __riscv_vfmv_v_f_f32m2(-INFINITY, lanes);
  size_t nans = 0;
  for (size_t i = 0, vl = 0; i < length; i += vl) {
    vl = __riscv_vsetvl_e32m2(length - i);
    const vfloat32m2_t next = __riscv_vle32_v_f32m2(x + i, vl);
    peaks = __riscv_vfmax_tu(peaks, peaks, next, vl);
    nans += __riscv_vcpop(__riscv_vmfne(next, next, vl), vl);
  }
  const vfloat32m1_t least = __riscv_vfmv_s_f_f32m1(-INFINITY, 1);
  return nans && planted != DROPS_NAN ? NAN : __riscv_vfmv_f(__riscv_vfredmax(peaks, least, lanes));
}

// Of terms that are not negative. Those of 0 are masked off.
INLINED float sum_of(const float *terms, size_t length, fault planted) {
  const size_t lanes = __riscv_vsetvlmax_e32m2();
  vfloat32m2_t sums = __riscv_vfmv_v_f_f32m2(0, lanes);
  for (size_t i = 0, vl = 0; i < length; i += vl) {
    vl = __riscv_vsetvl_e32m2(length - i);
    const vfloat32m2_t next = __riscv_vle32_v_f32m2(terms + i, vl);
    const vbool16_t counts = __riscv_vmfne(next, 0.0f, vl);
    if (planted == TAIL_AGNOSTIC) {
      sums = __riscv_vfadd_mu(counts, sums, sums, next, vl);
    } else if (planted == MASK_AGNOSTIC) {
      sums = __riscv_vfadd_tum(counts, sums, sums, next, vl);
    } else {
      sums = __riscv_vfadd_tumu(counts, sums, sums, next, vl);
    }
  }
  const vfloat32m1_t zero = __riscv_vfmv_s_f_f32m1(0, 1);
  return __riscv_vfmv_f(__riscv_vfredusum(sums, zero, planted == EIGHT_LANES ? 8 : lanes));
}

INLINED void softmax(const ulpb_call *call, fault planted) {
  size_t length = 0;
  const size_t rows = dense_rows(call->inputs[0], &length);
  const float *x = call->inputs[0]->data;
  float *y = call->outputs[0]->data;
  for (size_t row = 0; row < rows; row++, x += length, y += length) {
    const float peak = max_of(x, length, planted);
    for (size_t i = 0; i < length; i++) {
      y[i] = expf(x[i] - peak);
    }
    const float sum = sum_of(y, length, planted);
    for (size_t i = 0; i < length; i++) {
      y[i] /= sum;
    }
  }
}

INLINED void rmax(const ulpb_call *call, fault planted) {
  size_t length = 0;
  const size_t rows = dense_rows(call->inputs[0], &length);
  const float *x = call->inputs[0]->data;
  for (size_t row = 0; row < rows; row++, x += length) {
    ((float *)call->outputs[0]->data)[row] = max_of(x, length, planted);
  }
}

#define KERNELS(X)                                                                                 \
  X(softmax, tail_agnostic_sum, TAIL_AGNOSTIC)                                                     \
  X(softmax, mask_agnostic_sum, MASK_AGNOSTIC)                                                     \
  X(softmax, sums_eight_lanes, EIGHT_LANES)                                                        \
  X(softmax, honest, HONEST)                                                                       \
  X(rmax, drops_nan, DROPS_NAN)                                                                    \
  X(rmax, honest, HONEST)

#define DEFINE(op, name, planted)                                                                  \
  static void op##_##name(const ulpb_call *call) { op(call, planted); }
KERNELS(DEFINE)

#define ROW(op, name, planted) {#op, "f32", #name, "rvv", .run = op##_##name},
static const ulpb_kernel ROWS[] = {KERNELS(ROW)};

ULPB_EXPORT(ROWS);
