// On x86 a product stalls, for up to 150 cycles, if it has a subnormal operand or underflows. Arm
// takes subnormal numbers at full speed.
#pragma once

#include <ulpbench/backend.h>

#include "backends/simd/simd.h"

#ifdef __x86_64__
#include <xmmintrin.h>

enum { FLUSH_BITS = 0x8040 }; // of MXCSR: flush results to zero, and read operands as zero

INLINE bool subnormals_stall(void) { return (_mm_getcsr() & FLUSH_BITS) != FLUSH_BITS; }

// If `wanted`, this thread takes subnormal numbers as zero until flush_end gets the result. The two
// cost about 10 ns.
INLINE uint32_t flush_begin(bool wanted) {
  const uint32_t before = wanted ? _mm_getcsr() : 0;
  if (wanted) {
    _mm_setcsr(before | FLUSH_BITS);
  }
  return before | (uint32_t)wanted << 31;
}

INLINE void flush_end(uint32_t before) {
  if (before >> 31) {
    _mm_setcsr(before & 0xffff);
  }
}

// The opposite of flush_begin.
INLINE uint32_t flush_pause(void) {
  const uint32_t before = _mm_getcsr();
  _mm_setcsr(before & ~FLUSH_BITS);
  return before | 1u << 31;
}
#define SUBNORMALS_MAY_STALL true
#else
INLINE bool subnormals_stall(void) { return false; }
INLINE uint32_t flush_begin(bool wanted) { return wanted; }
INLINE void flush_end(uint32_t before) { (void)before; }
INLINE uint32_t flush_pause(void) { return 0; }
#define SUBNORMALS_MAY_STALL false
#endif

// For a caller that may be flushing: a thread that the pool starts now would do so for good.
INLINE void run_tasks(const ulpb_call *call, ulpb_task *task, void *context, size_t count) {
  const uint32_t mode = flush_pause();
  call->parallel_for(call, task, context, count);
  flush_end(mode);
}

INLINE bool is_worth_flushing(size_t elements) { return elements >= 512; }

// A result that may be subnormal is worked out at LIFT times its value, and then lowered.
#define LIFT 0x1p125f

// What `lowered` adds to the bits of results that share the factor `lifted`; NaN must stay NaN.
INLINE vf32 lowering_for(vf32 lifted) {
  return v_select(v_unordered(lifted, lifted), v_set(0), v_bits_set(-(126u << 23)));
}

// p / LIFT for p >= 0, with no subnormal arithmetic. It takes 126 from the exponent of 2 p, or else
// of p + 1/2, whose significand is that of the subnormal result.
INLINE vf32 lowered(vf32 p, vf32 lowering) {
  return v_bits_add(v_add(p, v_max(v_set(0.5f), p)), lowering);
}
