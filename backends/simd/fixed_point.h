// The vector layer for fixed point.
//
//   vint, vbyte             signed 32-bit lanes; unsigned 8-bit lanes. They may be sizeless.
//   I_MAX_LANES             a constant that i_lanes() never exceeds, nor b_lanes() / 4
//   I_HAS_LOOKUP            1 if there is i_lookup
//
//   i_lanes()  i_set(x)  i_indices()  i_load(p)  i_store(p, v)
//   i_load_u8  i_load_u16  i_store_u8  i_store_u16     extending; each lane's low bits
//   i_add  i_sub  i_mul  i_and  i_xor  i_min  i_max    wrapping
//   i_shift_left(v, count)  i_shift_right(v, count)    the sign comes in
//   i_shift_right_each(v, counts)
//   i_mul_q31(a, b)         a b / 2^31 with ties upward; not for INT32_MIN squared
//   i_reduce_add(v)  i_reduce_max(v)
//   i_lookup(table, size, v)     table[v]; size is a constant, 256 or 512
//
//   b_lanes()  b_set(x)  b_load(p)  b_store(p, v)  b_sub  b_and  b_xor  b_max  b_reduce_max
//   b_store_pairs(p, low, high)     b_lanes() 16-bit values
//   b_accumulate(total, v)  adds each byte to some lane of the vint
//   b_lookup(table, live, v)     table[v], of 256 entries that are 0 from `live` on
#pragma once

#ifdef __hexagon__
#include "backends/simd/hvx.h" // nogncheck: only the hvx backend takes this branch
#define INLINE HVX_INLINE
#define I_MAX_LANES 32
#define I_HAS_LOOKUP 0
#else
#include "backends/simd/simd.h"
#define I_MAX_LANES V_MAX_LANES
#define I_HAS_LOOKUP 1
#endif

#if I_MAX_LANES == 64 // SVE
typedef svint32_t vint;
typedef svuint8_t vbyte;

INLINE size_t i_lanes(void) { return svcntw(); }
INLINE vint i_set(int32_t x) { return svdup_s32(x); }
INLINE vint i_indices(void) { return svindex_s32(0, 1); }
INLINE vint i_load(const int32_t *p) { return svld1(svptrue_b8(), p); }
INLINE void i_store(int32_t *p, vint v) { svst1(svptrue_b8(), p, v); }
INLINE vint i_load_u8(const uint8_t *p) { return svld1ub_s32(svptrue_b8(), p); }
INLINE vint i_load_u16(const uint16_t *p) { return svld1uh_s32(svptrue_b8(), p); }
INLINE void i_store_u8(uint8_t *p, vint v) { svst1b(svptrue_b8(), (int8_t *)p, v); }
INLINE void i_store_u16(uint16_t *p, vint v) { svst1h(svptrue_b8(), (int16_t *)p, v); }
INLINE vint i_add(vint a, vint b) { return svadd_x(svptrue_b8(), a, b); }
INLINE vint i_sub(vint a, vint b) { return svsub_x(svptrue_b8(), a, b); }
INLINE vint i_mul(vint a, vint b) { return svmul_x(svptrue_b8(), a, b); }
INLINE vint i_and(vint a, vint b) { return svand_x(svptrue_b8(), a, b); }
INLINE vint i_xor(vint a, vint b) { return sveor_x(svptrue_b8(), a, b); }
INLINE vint i_min(vint a, vint b) { return svmin_x(svptrue_b8(), a, b); }
INLINE vint i_max(vint a, vint b) { return svmax_x(svptrue_b8(), a, b); }
INLINE vint i_shift_left(vint v, int count) { return svlsl_x(svptrue_b8(), v, (uint32_t)count); }
INLINE vint i_shift_right(vint v, int count) { return svasr_x(svptrue_b8(), v, (uint32_t)count); }
INLINE vint i_shift_right_each(vint v, vint counts) {
  return svasr_x(svptrue_b8(), v, svreinterpret_u32(counts));
}
INLINE int32_t i_reduce_add(vint v) { return (int32_t)svaddv(svptrue_b8(), v); }
INLINE int32_t i_reduce_max(vint v) { return svmaxv(svptrue_b8(), v); }

// SQRDMULH needs SVE2. The low word's top two bits round to 0, 1, 1 or 2.
INLINE vint i_mul_q31(vint a, vint b) {
  const vint low = i_and(i_shift_right(i_mul(a, b), 30), i_set(3));
  return i_add(i_shift_left(svmulh_x(svptrue_b8(), a, b), 1),
               i_shift_right(i_add(low, i_set(1)), 1));
}

INLINE vint i_lookup(const int32_t *table, size_t size, vint v) {
  (void)size;
  return svld1_gather_index(svptrue_b8(), table, v);
}

INLINE size_t b_lanes(void) { return svcntb(); }
INLINE vbyte b_set(uint8_t x) { return svdup_u8(x); }
INLINE vbyte b_load(const uint8_t *p) { return svld1(svptrue_b8(), p); }
INLINE void b_store(uint8_t *p, vbyte v) { svst1(svptrue_b8(), p, v); }
INLINE vbyte b_sub(vbyte a, vbyte b) { return svsub_x(svptrue_b8(), a, b); }
INLINE vbyte b_and(vbyte a, vbyte b) { return svand_x(svptrue_b8(), a, b); }
INLINE vbyte b_xor(vbyte a, vbyte b) { return sveor_x(svptrue_b8(), a, b); }
INLINE vbyte b_max(vbyte a, vbyte b) { return svmax_x(svptrue_b8(), a, b); }
INLINE uint8_t b_reduce_max(vbyte v) { return svmaxv(svptrue_b8(), v); }
INLINE void b_store_pairs(uint8_t *p, vbyte low, vbyte high) {
  svst2(svptrue_b8(), p, svcreate2(low, high));
}
INLINE vint b_accumulate(vint total, vbyte v) {
  return svreinterpret_s32(svdot(svreinterpret_u32(total), v, b_set(1)));
}

// TBL gives 0 for an index past the vector.
INLINE vbyte b_lookup(const uint8_t *table, size_t live, vbyte v) {
  vbyte found = b_set(0);
  for (size_t at = 0; at < live; at += b_lanes(), v = b_sub(v, b_set((uint8_t)b_lanes()))) {
    found = b_xor(found, svtbl(b_load(table + at), v));
  }
  return found;
}

#else // what C's vector extensions express
#define B_LANES (I_MAX_LANES > 1 ? 4 * I_MAX_LANES : 1)

typedef int32_t vint __attribute__((vector_size(4 * I_MAX_LANES)));
typedef uint32_t vint_wrapping __attribute__((vector_size(4 * I_MAX_LANES)));
typedef uint8_t vbyte __attribute__((vector_size(B_LANES)));
typedef vint vint_in_memory __attribute__((aligned(4), may_alias));
typedef vbyte vbyte_in_memory __attribute__((aligned(1), may_alias));

INLINE size_t i_lanes(void) { return I_MAX_LANES; }
INLINE vint i_set(int32_t x) { return x + (vint){0}; }
INLINE vint i_load(const int32_t *p) { return *(const vint_in_memory *)p; }
INLINE void i_store(int32_t *p, vint v) { *(vint_in_memory *)p = v; }
INLINE vint i_add(vint a, vint b) { return (vint)((vint_wrapping)a + (vint_wrapping)b); }
INLINE vint i_sub(vint a, vint b) { return (vint)((vint_wrapping)a - (vint_wrapping)b); }
INLINE vint i_mul(vint a, vint b) { return (vint)((vint_wrapping)a * (vint_wrapping)b); }
INLINE vint i_and(vint a, vint b) { return a & b; }
INLINE vint i_xor(vint a, vint b) { return a ^ b; }
INLINE vint i_min(vint a, vint b) { return ((a < b) & a) | (~(a < b) & b); }
INLINE vint i_max(vint a, vint b) { return ((a > b) & a) | (~(a > b) & b); }
INLINE vint i_shift_left(vint v, int count) { return (vint)((vint_wrapping)v << count); }
INLINE vint i_shift_right(vint v, int count) { return v >> count; }
INLINE vint i_shift_right_each(vint v, vint counts) { return v >> counts; }

INLINE vint i_indices(void) {
  static const int32_t INDICES[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  return i_load(INDICES);
}

INLINE size_t b_lanes(void) { return B_LANES; }
INLINE vbyte b_set(uint8_t x) { return x + (vbyte){0}; }
INLINE vbyte b_load(const uint8_t *p) { return *(const vbyte_in_memory *)p; }
INLINE void b_store(uint8_t *p, vbyte v) { *(vbyte_in_memory *)p = v; }
INLINE vbyte b_sub(vbyte a, vbyte b) { return a - b; }
INLINE vbyte b_and(vbyte a, vbyte b) { return a & b; }
INLINE vbyte b_xor(vbyte a, vbyte b) { return a ^ b; }
INLINE vbyte b_max(vbyte a, vbyte b) { return ((vbyte)(a > b) & a) | (~(vbyte)(a > b) & b); }

#ifndef __hexagon__
INLINE vint i_load_u8(const uint8_t *p) { return (vint)v_load_u8(p); }
INLINE vint i_load_u16(const uint16_t *p) { return (vint)v_load_u16(p); }
INLINE void i_store_u8(uint8_t *p, vint v) { v_store_u8(p, (vf32)v); }
INLINE void i_store_u16(uint16_t *p, vint v) { v_store_u16(p, (vf32)v); }

#if __has_builtin(__builtin_reduce_add)
INLINE int32_t i_reduce_add(vint v) { return __builtin_reduce_add(v); }
INLINE int32_t i_reduce_max(vint v) { return __builtin_reduce_max(v); }
INLINE uint8_t b_reduce_max(vbyte v) { return __builtin_reduce_max(v); }
#else
#define DEFINE_REDUCTION(type, name, vector, step)                                                 \
  INLINE type name(vector v) {                                                                     \
    type result = v[0];                                                                            \
    for (size_t i = 1; i < sizeof v / sizeof result; i++) {                                        \
      result = (step);                                                                             \
    }                                                                                              \
    return result;                                                                                 \
  }
DEFINE_REDUCTION(int32_t, i_reduce_add, vint, result + v[i])
DEFINE_REDUCTION(int32_t, i_reduce_max, vint, v[i] > result ? v[i] : result)
DEFINE_REDUCTION(uint8_t, b_reduce_max, vbyte, v[i] > result ? v[i] : result)
#endif
#endif

#if I_MAX_LANES <= 4
INLINE vint i_lookup(const int32_t *table, size_t size, vint v) {
  (void)size;
  for (size_t i = 0; i < I_MAX_LANES; i++) {
    v[i] = table[v[i]];
  }
  return v;
}
#endif
#endif

#if I_MAX_LANES == 1
INLINE vint i_mul_q31(vint a, vint b) {
  return i_set((int32_t)(((int64_t)a[0] * b[0] + (1 << 30)) >> 31));
}
INLINE void b_store_pairs(uint8_t *p, vbyte low, vbyte high) {
  p[0] = low[0];
  p[1] = high[0];
}
INLINE vint b_accumulate(vint total, vbyte v) { return total + v[0]; }
INLINE vbyte b_lookup(const uint8_t *table, size_t live, vbyte v) {
  (void)live;
  return b_set(table[v[0]]);
}

#elif I_MAX_LANES == 4 // NEON
INLINE vint i_mul_q31(vint a, vint b) { return vqrdmulhq_s32(a, b); }
INLINE void b_store_pairs(uint8_t *p, vbyte low, vbyte high) {
  vst2q_u8(p, ((uint8x16x2_t){{low, high}}));
}
INLINE vint b_accumulate(vint total, vbyte v) {
  return (vint)vpadalq_u16((uint32x4_t)total, vpaddlq_u8(v));
}
INLINE vbyte b_lookup(const uint8_t *table, size_t live, vbyte v) {
  vbyte found = b_set(0);
  for (size_t at = 0; at < live; at += 64, v -= 64) {
    found |= vqtbl4q_u8(vld1q_u8_x4(table + at), v);
  }
  return found;
}

#elif I_MAX_LANES == 8 // AVX2
INLINE vint i_mul_q31(vint a, vint b) {
  const __m256i even = _mm256_mul_epi32((__m256i)a, (__m256i)b) + (1 << 30);
  const __m256i odd =
      _mm256_mul_epi32(_mm256_srli_epi64((__m256i)a, 32), _mm256_srli_epi64((__m256i)b, 32)) +
      (1 << 30);
  return (vint)_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xaa);
}
INLINE vint i_lookup(const int32_t *table, size_t size, vint v) {
  (void)size;
  return (vint)_mm256_i32gather_epi32(table, (__m256i)v, 4);
}
INLINE void b_store_pairs(uint8_t *p, vbyte low, vbyte high) {
  const __m256i first = _mm256_unpacklo_epi8((__m256i)low, (__m256i)high);
  const __m256i second = _mm256_unpackhi_epi8((__m256i)low, (__m256i)high);
  b_store(p, (vbyte)_mm256_permute2x128_si256(first, second, 0x20));
  b_store(p + B_LANES, (vbyte)_mm256_permute2x128_si256(first, second, 0x31));
}
INLINE vint b_accumulate(vint total, vbyte v) {
  return total + (vint)_mm256_sad_epu8((__m256i)v, _mm256_setzero_si256());
}

// PSHUFB gives 0 where the top bit is set, as adding 0x70 does to any index above 15.
INLINE vbyte b_lookup(const uint8_t *table, size_t live, vbyte v) {
  vbyte found = b_set(0);
  for (size_t at = 0; at < live; at += 16, v -= 16) {
    const __m256i part =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(table + at)));
    found |= (vbyte)_mm256_shuffle_epi8(part, _mm256_adds_epu8((__m256i)v, (__m256i)b_set(0x70)));
  }
  return found;
}

#elif I_MAX_LANES == 16 // AVX-512
INLINE vint i_mul_q31(vint a, vint b) {
  const __m512i even = _mm512_mul_epi32((__m512i)a, (__m512i)b) + (1 << 30);
  const __m512i odd =
      _mm512_mul_epi32(_mm512_srli_epi64((__m512i)a, 32), _mm512_srli_epi64((__m512i)b, 32)) +
      (1 << 30);
  return (vint)_mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64(even, 31),
                                       _mm512_slli_epi64(odd, 1));
}

// A tree of permutes and blends, which beats a gather.
INLINE vint i_lookup(const int32_t *table, size_t size, vint v) {
  __m512i parts[16];
#pragma GCC unroll 16
  for (size_t i = 0; i < size / 32; i++) {
    parts[i] = _mm512_permutex2var_epi32((__m512i)i_load(table + 32 * i), (__m512i)v,
                                         (__m512i)i_load(table + 32 * i + 16));
  }
#pragma GCC unroll 4
  for (size_t bit = size / 2; bit >= 32; bit /= 2) {
    const __mmask16 upper = _mm512_test_epi32_mask((__m512i)v, (__m512i)i_set((int32_t)bit));
#pragma GCC unroll 8
    for (size_t i = 0; i < bit / 32; i++) {
      parts[i] = _mm512_mask_blend_epi32(upper, parts[i], parts[i + bit / 32]);
    }
  }
  return (vint)parts[0];
}

INLINE void b_store_pairs(uint8_t *p, vbyte low, vbyte high) {
  const __m512i first = _mm512_unpacklo_epi8((__m512i)low, (__m512i)high);
  const __m512i second = _mm512_unpackhi_epi8((__m512i)low, (__m512i)high);
  const __m512i order = {0, 1, 8, 9, 2, 3, 10, 11};
  b_store(p, (vbyte)_mm512_permutex2var_epi64(first, order, second));
  b_store(p + B_LANES, (vbyte)_mm512_permutex2var_epi64(first, order + 4, second));
}
INLINE vint b_accumulate(vint total, vbyte v) {
  return total + (vint)_mm512_sad_epu8((__m512i)v, _mm512_setzero_si512());
}

// The 16-bit entry that bits `from` to `from` + 6 of each 16-bit lane number.
INLINE __m512i lookup_pairs(const uint8_t *table, __m512i v, int from) {
  const __m512i index = _mm512_srli_epi16(v, from);
  return _mm512_mask_blend_epi16(
      _mm512_test_epi16_mask(v, _mm512_set1_epi16((int16_t)(64 << from))),
      _mm512_permutex2var_epi16((__m512i)b_load(table), index, (__m512i)b_load(table + 64)),
      _mm512_permutex2var_epi16((__m512i)b_load(table + 128), index, (__m512i)b_load(table + 192)));
}

// Only VBMI permutes bytes, so each byte fetches a pair of entries and then picks one.
INLINE vbyte b_lookup(const uint8_t *table, size_t live, vbyte v) {
  (void)live;
  const __m512i pick =
      (__m512i)(v & 1) | _mm512_set4_epi32(0x0e0e0c0c, 0x0a0a0808, 0x06060404, 0x02020000);
  const __m512i even = _mm512_shuffle_epi8(lookup_pairs(table, (__m512i)v, 1), pick);
  return (vbyte)_mm512_mask_shuffle_epi8(even, 0xaaaaaaaaaaaaaaaa,
                                         lookup_pairs(table, (__m512i)v, 9), pick);
}

#elif I_MAX_LANES == 32 // HVX
INLINE vint i_mul_q31(vint a, vint b) { return multiply_q31(a, b); }

// These two touch only aligned vectors that hold one of the bytes.
INLINE vint load_first_bytes(const uint8_t *p, size_t count) {
  return Q6_V_valign_VVR(*vector_holding((const void *)(p + count - 1)),
                         *vector_holding((const void *)p), (intptr_t)p);
}
INLINE void store_first_bytes(uint8_t *p, size_t count, vint v) {
  const vint rotated = Q6_V_vlalign_VVR(v, v, (intptr_t)p);
  const vint kept = Q6_V_vand_QR(Q6_Q_vsetq_R(count), -1);
  Q6_vmem_QRIV(Q6_Q_vand_VR(Q6_V_vlalign_VVR(kept, i_set(0), (intptr_t)p), -1),
               vector_holding((void *)p), rotated);
  Q6_vmem_QRIV(Q6_Q_vand_VR(Q6_V_vlalign_VVR(i_set(0), kept, (intptr_t)p), -1),
               vector_holding((void *)(p + count - 1)), rotated);
}

INLINE vint i_load_u8(const uint8_t *p) {
  return Q6_V_lo_W(Q6_Wuw_vunpack_Vuh(Q6_V_lo_W(Q6_Wuh_vunpack_Vub(load_first_bytes(p, LANES)))));
}
INLINE vint i_load_u16(const uint16_t *p) {
  return Q6_V_lo_W(Q6_Wuw_vunpack_Vuh(load_first_bytes((const uint8_t *)p, 2 * LANES)));
}
INLINE void i_store_u8(uint8_t *p, vint v) { store_first_bytes(p, LANES, Q6_Vb_vdeale_VbVb(v, v)); }
INLINE void i_store_u16(uint16_t *p, vint v) {
  store_first_bytes((uint8_t *)p, 2 * LANES, Q6_Vh_vpacke_VwVw(v, v));
}

INLINE int32_t i_reduce_add(vint v) {
  for (int by = 1; by < LANES; by *= 2) {
    v = i_add(v, rotate_lanes(v, by));
  }
  return v[0];
}
INLINE int32_t i_reduce_max(vint v) {
  for (int by = 1; by < LANES; by *= 2) {
    v = larger(v, rotate_lanes(v, by));
  }
  return v[0];
}
INLINE uint8_t b_reduce_max(vbyte v) {
  for (int by = 1; by < VECTOR_BYTES; by *= 2) {
    v = b_max(v, (vbyte)Q6_V_vror_VR((vint)v, by));
  }
  return v[0];
}
INLINE void b_store_pairs(uint8_t *p, vbyte low, vbyte high) {
  const HVX_VectorPair both = Q6_W_vshuff_VVR((vint)high, (vint)low, -1);
  b_store(p, (vbyte)Q6_V_lo_W(both));
  b_store(p + B_LANES, (vbyte)Q6_V_hi_W(both));
}
INLINE vint b_accumulate(vint total, vbyte v) {
  return Q6_Vuw_vrmpyacc_VuwVubRub(total, (vint)v, 0x01010101);
}

// VLUT32 serves 32 entries at a time, from a vector whose halves are interleaved.
INLINE vbyte b_lookup(const uint8_t *table, size_t live, vbyte v) {
  (void)live;
  vint found = i_set(0);
#pragma clang loop unroll(full)
  for (int part = 0; part < 8; part++) {
    const vint entries = Q6_Vb_vshuff_Vb((vint)b_load(table + part / 4 * VECTOR_BYTES));
    found = Q6_Vb_vlut32or_VbVbVbR(found, (vint)v, entries, part);
  }
  return (vbyte)found;
}
#endif
