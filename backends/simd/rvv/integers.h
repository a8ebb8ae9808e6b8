// integers.h on RISC-V vectors.
#pragma once

#define N_MAX_BYTES (4 * V_MAX_LANES)
typedef vs32 vint;
typedef OF_32(vuint8, _t) vbyte;

// A vint as lanes of 8, 16 or 32 bits, and back.
#define AS_8 OF_32(__riscv_vreinterpret_i8)
#define AS_16 OF_32(__riscv_vreinterpret_i16)
#define AS_32(v) (v)
#define FROM_8 OF_32(__riscv_vreinterpret_i32)
#define FROM_16 FROM_8
#define FROM_32(v) (v)
#define COUNT(bits) (32 / (bits) * VL)

INLINE size_t n_bytes(void) { return 4 * v_lanes(); }
INLINE vint n_load(const void *p) { return FROM_8(OF_32(__riscv_vle8_v_i8)(p, COUNT(8))); }
INLINE void n_store(void *p, vint v) { __riscv_vse8(p, AS_8(v), COUNT(8)); }
INLINE vint n_and(vint a, vint b) { return __riscv_vand(a, b, VL); }
INLINE vint n_or(vint a, vint b) { return __riscv_vor(a, b, VL); }
INLINE vint n_xor(vint a, vint b) { return __riscv_vxor(a, b, VL); }

// Applies step(bits of a lane, ...) for the lanes of `width` bytes.
#define BY_WIDTH(step, ...)                                                                        \
  (width == 1 ? FROM_8(step(8, __VA_ARGS__))                                                       \
              : (width == 2 ? FROM_16(step(16, __VA_ARGS__)) : step(32, __VA_ARGS__)))
#define SPREAD(bits, x) OF_32(__riscv_vmv_v_x_i##bits)((int##bits##_t)(x), COUNT(bits))
#define LANEWISE(bits, instruction, a, b) instruction(AS_##bits(a), AS_##bits(b), COUNT(bits))
#define FLAGS(bits, instruction, a, b)                                                             \
  __riscv_vmerge(SPREAD(bits, 0), -1, LANEWISE(bits, instruction, a, b), COUNT(bits))
#define CHOICE(bits, flags, yes, no)                                                               \
  __riscv_vmerge(AS_##bits(no), AS_##bits(yes), __riscv_vmsne(AS_##bits(flags), 0, COUNT(bits)),   \
                 COUNT(bits))

INLINE vint n_set(size_t width, uint32_t x) { return BY_WIDTH(SPREAD, x); }
INLINE vint n_add(size_t width, vint a, vint b) { return BY_WIDTH(LANEWISE, __riscv_vadd, a, b); }
INLINE vint n_sub(size_t width, vint a, vint b) { return BY_WIDTH(LANEWISE, __riscv_vsub, a, b); }
INLINE vint n_mul(size_t width, vint a, vint b) { return BY_WIDTH(LANEWISE, __riscv_vmul, a, b); }
INLINE vint n_max(size_t width, vint a, vint b) { return BY_WIDTH(LANEWISE, __riscv_vmax, a, b); }
INLINE vint n_min(size_t width, vint a, vint b) { return BY_WIDTH(LANEWISE, __riscv_vmin, a, b); }
INLINE vint n_equal(size_t width, vint a, vint b) { return BY_WIDTH(FLAGS, __riscv_vmseq, a, b); }
INLINE vint n_greater(size_t width, vint a, vint b) { return BY_WIDTH(FLAGS, __riscv_vmsgt, a, b); }
INLINE vint n_select(size_t width, vint flags, vint yes, vint no) {
  return BY_WIDTH(CHOICE, flags, yes, no);
}

#define LOW_BYTES(v) OF_32(__riscv_vlmul_ext_i8)(__riscv_vncvt_x(AS_16(v), COUNT(16)))
INLINE vint n_pack_flags(vint low, vint high) {
  return FROM_8(__riscv_vslideup(LOW_BYTES(low), LOW_BYTES(high), COUNT(16), COUNT(8)));
}

INLINE vint i_bits_of(vf32 v) { return signed_bits_of(v); }
INLINE vu32 as_unsigned(vint v) { return OF_32(__riscv_vreinterpret_u32)(v); }
INLINE vint as_signed(vu32 v) { return OF_32(__riscv_vreinterpret_i32)(v); }

INLINE vint i_indices(void) { return as_signed(OF_32(__riscv_vid_v_u32)(VL)); }
INLINE vint i_load_u8(const uint8_t *p) { return i_bits_of(v_load_u8(p)); }
INLINE vint i_load_u16(const uint16_t *p) { return i_bits_of(v_load_u16(p)); }
INLINE void i_store_u8(uint8_t *p, vint v) { v_store_u8(p, FROM_BITS(v)); }
INLINE void i_store_u16(uint16_t *p, vint v) { v_store_u16(p, FROM_BITS(v)); }
INLINE vint i_shift_left(vint v, int count) { return __riscv_vsll(v, (size_t)count, VL); }
INLINE vint i_shift_right(vint v, int count) { return __riscv_vsra(v, (size_t)count, VL); }
INLINE vint i_shift_right_each(vint v, vint counts) {
  return __riscv_vsra(v, as_unsigned(counts), VL);
}
INLINE vint i_mul_q31(vint a, vint b) { return __riscv_vsmul(a, b, __RISCV_VXRM_RNU, VL); }
INLINE vint i_divide(vint a, vint b) { return __riscv_vdiv(a, b, VL); }
INLINE int32_t i_reduce_add(vint v) {
  return __riscv_vmv_x(__riscv_vredsum(v, __riscv_vmv_s_x_i32m1(0, 1), VL));
}
INLINE int32_t i_reduce_max(vint v) {
  return __riscv_vmv_x(__riscv_vredmax(v, FIRST_REGISTER(i32, v), VL));
}
INLINE vint i_lookup(const int32_t *table, size_t size, vint v) {
  (void)size;
  return __riscv_vluxei32(table, as_unsigned(i_shift_left(v, 2)), VL);
}

INLINE size_t b_lanes(void) { return n_bytes(); }
INLINE vbyte b_set(uint8_t x) { return OF_32(__riscv_vmv_v_x_u8)(x, COUNT(8)); }
INLINE vbyte b_load(const uint8_t *p) { return OF_32(__riscv_vle8_v_u8)(p, COUNT(8)); }
INLINE void b_store(uint8_t *p, vbyte v) { __riscv_vse8(p, v, COUNT(8)); }
INLINE vbyte b_sub(vbyte a, vbyte b) { return __riscv_vsub(a, b, COUNT(8)); }
INLINE vbyte b_and(vbyte a, vbyte b) { return __riscv_vand(a, b, COUNT(8)); }
INLINE vbyte b_xor(vbyte a, vbyte b) { return __riscv_vxor(a, b, COUNT(8)); }
INLINE vbyte b_max(vbyte a, vbyte b) { return __riscv_vmaxu(a, b, COUNT(8)); }
INLINE uint8_t b_reduce_max(vbyte v) {
  return __riscv_vmv_x(__riscv_vredmaxu(v, FIRST_REGISTER(u8, v), COUNT(8)));
}
INLINE void b_store_pairs(uint8_t *p, vbyte low, vbyte high) {
  __riscv_vsseg2e8(p, OF_32(__riscv_vcreate_v_u8, x2)(low, high), COUNT(8));
}
INLINE vbyte b_lookup(const uint8_t *table, size_t live, vbyte v) {
  (void)live;
  return __riscv_vluxei8(table, v, COUNT(8));
}

// A word's bytes are added in pairs, and the product adds the two sums in its upper half.
INLINE vint b_accumulate(vint total, vbyte v) {
  const vu32 words = OF_32(__riscv_vreinterpret_u32)(v);
  const vu32 pairs = __riscv_vadd(__riscv_vand(words, 0x00ff00ff, VL),
                                  __riscv_vand(__riscv_vsrl(words, 8, VL), 0x00ff00ff, VL), VL);
  return n_add(4, total, as_signed(__riscv_vsrl(__riscv_vmul(pairs, 0x10001, VL), 16, VL)));
}

#undef AS_8
#undef AS_16
#undef AS_32
#undef FROM_8
#undef FROM_16
#undef FROM_32
#undef COUNT
#undef BY_WIDTH
#undef SPREAD
#undef LANEWISE
#undef FLAGS
#undef CHOICE
#undef LOW_BYTES
