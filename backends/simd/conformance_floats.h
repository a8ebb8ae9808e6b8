// The part of conformance.c for simd.h. Each check names the primitives that it is the test of.
#pragma once

#define VA v_load(A.f)
#define VB v_load(B.f)
#define VC v_load(C.f)
#define FLOATWISE(name, result, formula)                                                           \
  CHECK(name, FLOATS, v_store(GOT.f, result), v_lanes(), WANTED.f[i] = (formula))
#define BITWISE(name, result, formula)                                                             \
  CHECK(name, BITS, v_store(GOT.f, result), v_lanes(), WANTED.u[i] = (uint32_t)(formula))
#define MASK(name, mask, formula)                                                                  \
  BITWISE(name v_select, v_select(mask, VB, VC), (formula) ? B.u[i] : C.u[i])

static double power_of_two(int exponent) {
  return (union {
           uint64_t bits;
           double value;
         }){.bits = (uint64_t)(1023 + exponent) << 52}
      .value;
}

static void check_moves(void) {
  const size_t lanes = v_lanes();
  const size_t few = random_bits() % lanes;
  const size_t some = 1 + random_bits() % lanes;
  const ptrdiff_t stride = random_bits() % 2 ? 3 : -2;
  const ptrdiff_t middle = 2 * (ptrdiff_t)lanes;
  vf32 a, b, c, d;
  SCALAR(v_lanes w_lanes, u,
         lanes == i_lanes() && lanes <= V_MAX_LANES &&
             (w_lanes() == lanes || 2 * w_lanes() == lanes),
         true, 1, true);
  FLOATWISE(v_set, v_set(A.f[0]), A.f[0]);
  CHECK(v_load v_store, BITS, v_store(GOT.f + 1, v_load(A.f + 3)), lanes,
        WANTED.u[1 + i] = A.u[3 + i]);
  CHECK(v_load_unaligned v_store_unaligned, BITS,
        v_store_unaligned((void *)(GOT.u16 + 1), v_load_unaligned((const void *)(A.u16 + 3))),
        2 * lanes, WANTED.u16[1 + i] = A.u16[3 + i]);
  CHECK(v_load4 v_store4, BITS, (v_load4(A.f + 1, &a, &b, &c, &d), v_store4(GOT.f + 1, b, c, d, a)),
        4 * lanes, WANTED.u[1 + i] = A.u[1 + (i + lanes) % (4 * lanes)]);
  CHECK(v_stream v_stream_end, BITS, (v_stream(GOT.f, VA), v_stream_end()), lanes,
        WANTED.u[i] = A.u[i]);
  FLOATWISE(v_load_first, v_load_first(A.f, few, -2), i < few ? A.f[i] : -2);
  CHECK(v_store_first, BITS, v_store_first(GOT.f + 1, few, VA), few, WANTED.u[1 + i] = A.u[i]);
  FLOATWISE(v_gather, v_gather(A.f + middle, stride, some, -2),
            i < some ? A.f[middle + (ptrdiff_t)i * stride] : -2);
  CHECK(v_scatter, BITS, v_scatter(GOT.f + middle, stride, some, VA), some,
        WANTED.u[middle + (ptrdiff_t)i * stride] = A.u[i]);
  CHECK(v_load_quads, BITS, (v_load_quads(A.f, 5, &a, &b, &c, &d), v_store4(GOT.f, a, b, c, d)),
        4 * lanes, WANTED.u[i] = A.u[i % lanes * 5 + i / lanes]);
  CHECK(v_store_quads, BITS, (v_load4(A.f, &a, &b, &c, &d), v_store_quads(GOT.f, 5, a, b, c, d)),
        4 * lanes, WANTED.u[i % lanes * 5 + i / lanes] = A.u[i]);
}

// Where the layer allows either operand, `got` is right if it is one of them.
static double extreme(bool largest, bool keeps_nan, double a, double b, double got) {
  if (__builtin_isnan(b) || (__builtin_isnan(a) && keeps_nan)) {
    return a + b;
  }
  if (__builtin_isnan(a) || a == b) {
    return __builtin_isnan(got) ? a : got == b ? got : b;
  }
  return largest == (a > b) ? a : b;
}

static void check_arithmetic(void) {
  FLOATWISE(v_add, v_add(VA, VB), A.f[i] + B.f[i]);
  FLOATWISE(v_sub, v_sub(VA, VB), A.f[i] - B.f[i]);
  FLOATWISE(v_mul, v_mul(VA, VB), A.f[i] * B.f[i]);
  FLOATWISE(v_div, v_div(VA, VB), A.f[i] / B.f[i]);
  FLOATWISE(v_neg, v_neg(VA), -A.f[i]);
  FLOATWISE(v_abs, v_abs(VA), __builtin_fabsf(A.f[i]));
  FLOATWISE(v_max, v_max(VA, VB), (float)extreme(true, V_MAX_KEEPS_NAN, A.f[i], B.f[i], GOT.f[i]));
  FLOATWISE(v_max_number, v_max_number(VA, VB),
            (float)(__builtin_isnan(B.f[i]) ? extreme(true, false, B.f[i], A.f[i], GOT.f[i])
                                            : extreme(true, false, A.f[i], B.f[i], GOT.f[i])));
  FLOATWISE(v_min, v_min(VA, VB), (float)extreme(false, V_MAX_KEEPS_NAN, A.f[i], B.f[i], GOT.f[i]));

  // With the rounded product as the addend, a sum in double is exact, and an unfused one gives 0.
  FLOATWISE(v_fma, v_fma(VA, VB, v_mul(VA, v_sub(v_set(0), VB))),
            (float)((double)A.f[i] * B.f[i] + A.f[i] * (0 - B.f[i])));

  MASK(v_less, v_less(VA, VB), A.f[i] < B.f[i]);
  MASK(v_equal, v_equal(VA, VB), A.f[i] == B.f[i]);
  MASK(v_unordered, v_unordered(VA, VB), __builtin_isunordered(A.f[i], B.f[i]));
  MASK(v_either, v_either(v_less(VA, VB), v_less(VA, VC)), A.f[i] < B.f[i] || A.f[i] < C.f[i]);
  SCALAR(v_count, s, v_count(v_less(VA, VB)), 0, v_lanes(), WANTED.s[0] + (A.f[i] < B.f[i]));
}

// Sums of small integers are exact in any order. One lane in turn stands out, or none.
static void check_reductions(void) {
  float x[V_MAX_LANES] = {0};
  double wide[V_MAX_LANES] = {0};
  const size_t odd_one = random_bits() % (v_lanes() + 1);
  for (size_t i = 0; i < v_lanes(); i++) {
    wide[i] = x[i] = i == odd_one ? -1 : -2.0f - (float)A.u8[i];
  }
  const bool is_there = odd_one < v_lanes();
  vf64 low, high;
  w_load(wide, &low, &high);
  SCALAR(v_reduce_add, f, v_reduce_add(v_load(x)), 0, v_lanes(), WANTED.f[0] + x[i]);
  SCALAR(v_reduce_max, f, v_reduce_max(v_load(x)), x[0], v_lanes(), LARGER(WANTED.f[0], x[i]));
  SCALAR(w_reduce_add, d, w_reduce_add(low, high), 0, v_lanes(), WANTED.d[0] + wide[i]);
  SCALAR(w_reduce_max, d, w_reduce_max(w_load_one(wide)), wide[0], w_lanes(),
         LARGER(WANTED.d[0], wide[i]));
  SCALAR(v_any, u, v_any(v_equal(v_load(x), v_set(-1))), 0, 1, is_there);
  SCALAR(v_bits_any, u, v_bits_any(v_load(x), 1u << 29), 0, 1,
         is_there); // set in -1, and not from -2 on
  SCALAR(w_all, u, w_all(w_less(w_load_one(wide), w_set(-1))), 0, 1, odd_one >= w_lanes());
  if (V_MAX_KEEPS_NAN && is_there) {
    x[odd_one] = __builtin_nanf("");
    CHECK(v_reduce_max, FLOATS, GOT.f[0] = v_reduce_max(v_load(x)), 1, WANTED.f[0] = x[odd_one]);
  }
}

// A layer may treat a constant apart, in any place.
static void check_constant_operands(void) {
  const float k = B.f[0];
  const double wide = B.d[0];
  FLOATWISE(v_add, v_add(v_set(k), v_add(VA, v_set(1))), k + (A.f[i] + 1));
  FLOATWISE(v_sub, v_sub(v_set(k), v_sub(VA, v_set(1))), k - (A.f[i] - 1));
  FLOATWISE(v_mul, v_mul(v_set(k), v_mul(VA, v_set(3))), k * (A.f[i] * 3));
  FLOATWISE(v_div, v_div(v_set(k), v_div(VA, v_set(3))), k / (A.f[i] / 3));
  FLOATWISE(v_sub, v_sub(v_set(k), v_set(1)), k - 1);
  FLOATWISE(v_fma, v_fma(VA, v_set(k), v_mul(VA, v_set(0 - k))),
            (float)((double)A.f[i] * k + A.f[i] * (0 - k)));
  FLOATWISE(v_max, v_max(v_set(k), VA), (float)extreme(true, V_MAX_KEEPS_NAN, k, A.f[i], GOT.f[i]));
  FLOATWISE(v_min, v_min(v_set(k), VA),
            (float)extreme(false, V_MAX_KEEPS_NAN, k, A.f[i], GOT.f[i]));
  MASK(v_less, v_less(VA, v_set(k)), A.f[i] < k);
  MASK(v_less, v_less(v_set(k), VA), k < A.f[i]);
  MASK(v_equal, v_equal(v_set(k), VB), k == B.f[i]);
  BITWISE(v_select, v_select(v_less(VA, VB), v_bits_set(C.u[0]), VC),
          A.f[i] < B.f[i] ? C.u[0] : C.u[i]);
  BITWISE(v_bits_sub, v_bits_sub(VA, v_bits_set(B.u[0])), A.u[i] - B.u[0]);
  CHECK(w_sub, DOUBLES, w_store_one(GOT.d, w_sub(w_set(wide), w_sub(w_load_one(A.d), w_set(0.1)))),
        w_lanes(), WANTED.d[i] = wide - (A.d[i] - 0.1));
}

static void check_bits(void) {
  const int count = (int)(random_bits() % 32);
  BITWISE(v_bits_set, v_bits_set(A.u[0]), A.u[0]);
  BITWISE(v_bits_add, v_bits_add(VA, VB), A.u[i] + B.u[i]);
  BITWISE(v_bits_sub, v_bits_sub(VA, VB), A.u[i] - B.u[i]);
  BITWISE(v_bits_and, v_bits_and(VA, VB), A.u[i] & B.u[i]);
  BITWISE(v_bits_or, v_bits_or(VA, VB), A.u[i] | B.u[i]);
  BITWISE(v_bits_shift_left, v_bits_shift_left(VA, count), A.u[i] << count);
  BITWISE(v_bits_shift_right, v_bits_shift_right(VA, count), A.u[i] >> count);
  BITWISE(v_bits_min, v_bits_min(VA, VB), SMALLER(A.s[i], B.s[i]));
  FLOATWISE(v_bits_to_float, v_bits_to_float(VA), (float)A.s[i]);
  BITWISE(v_lookup8, v_lookup8(C.u, VA), C.u[A.u[i] % 8]);
  BITWISE(v_load_u16, v_load_u16(A.u16 + 1), A.u16[1 + i]);
  BITWISE(v_load_u8, v_load_u8(A.u8 + 1), A.u8[1 + i]);
  BITWISE(v_load_s8, v_load_s8(A.s8 + 1), A.s8[1 + i]);
  CHECK(v_store_u16, BITS, v_store_u16(GOT.u16 + 1, VA), v_lanes(),
        WANTED.u16[1 + i] = (uint16_t)A.u[i]);
  CHECK(v_store_u8, BITS, v_store_u8(GOT.u8 + 1, VA), v_lanes(),
        WANTED.u8[1 + i] = (uint8_t)A.u[i]);
  WORDWISE(i_bits_of, i_bits_of(VA), A.u[i]);
  WORDWISE(i_lookup, i_lookup(C.s, 256, n_and(NA, i_set(255))), C.s[A.u[i] % 256]);
  WORDWISE(i_lookup, i_lookup(C.s, 512, n_and(NA, i_set(511))), C.s[A.u[i] % 512]);
  int32_t divisors[V_MAX_LANES];
  for (size_t i = 0; i < v_lanes(); i++) {
    divisors[i] = B.s[i] >> count;
    divisors[i] = divisors[i] == 0 || divisors[i] == -1 ? -7 : divisors[i];
  }
  WORDWISE(i_divide, i_divide(NA, n_load(divisors)), A.s[i] / divisors[i]);
}

// Of the bits without the sign. Infinity counts as 2^16, as it does in rounding.
static double size_of_half(uint32_t bits) {
  const int exponent = (int)(bits >> 10);
  return (bits % 1024 + (exponent ? 1024 : 0)) * power_of_two(LARGER(exponent, 1) - 25);
}

static float half_to_float(uint16_t half) {
  const uint32_t bits = half & 0x7fff;
  const float size = bits > 0x7c00    ? __builtin_nanf("")
                     : bits == 0x7c00 ? V_INFINITY
                                      : (float)size_of_half(bits);
  return half == bits ? size : -size;
}

// By bisection. `got` is right for NaN if it is any NaN, and if `skips_ties`, for a tie.
static uint16_t nearest_half(float x, uint16_t got, bool skips_ties) {
  if (__builtin_isnan(x)) {
    return (got & 0x7fff) > 0x7c00 ? got : 0x7e00;
  }
  const double size = __builtin_fabsf(x);
  uint32_t below = 0;
  for (uint32_t bit = 0x4000; bit; bit /= 2) {
    below += below + bit < 0x7c00 && size_of_half(below + bit) <= size ? bit : 0;
  }
  const double middle = (size_of_half(below) + size_of_half(below + 1)) / 2;
  const bool up = size == middle ? (skips_ties ? got % 2 != below % 2 : below % 2) : size > middle;
  return (uint16_t)((below + up) | (__builtin_signbit(x) ? 0x8000 : 0));
}

#define WA w_load_one(A.d)
#define WB w_load_one(B.d)
#define DOUBLEWISE(name, result, formula)                                                          \
  CHECK(name, DOUBLES, w_store_one(GOT.d, result), w_lanes(), WANTED.d[i] = (formula))

static void check_doubles(void) {
  const int count = (int)(random_bits() % 64);
  vf64 low, high;
  DOUBLEWISE(w_load_one w_store_one, w_load_one(A.d + 1), A.d[1 + i]);
  DOUBLEWISE(w_set, w_set(A.d[0]), A.d[0]);
  DOUBLEWISE(w_add, w_add(WA, WB), A.d[i] + B.d[i]);
  DOUBLEWISE(w_sub, w_sub(WA, WB), A.d[i] - B.d[i]);
  DOUBLEWISE(w_mul, w_mul(WA, WB), A.d[i] * B.d[i]);
  DOUBLEWISE(w_div, w_div(WA, WB), A.d[i] / B.d[i]);
  DOUBLEWISE(w_max, w_max(WA, WB), extreme(true, false, A.d[i], B.d[i], GOT.d[i]));
  DOUBLEWISE(w_min, w_min(WA, WB), extreme(false, false, A.d[i], B.d[i], GOT.d[i]));
  DOUBLEWISE(w_less w_select, w_select(w_less(WA, WB), WB, w_set(2)), A.d[i] < B.d[i] ? B.d[i] : 2);
  DOUBLEWISE(w_equal,
             w_select(w_equal(WA, WA), w_select(w_equal(WA, WB), w_set(1), w_set(2)), w_set(3)),
             __builtin_isnan(A.d[i]) ? 3
             : A.d[i] == B.d[i]      ? 1
                                     : 2);
  CHECK(w_bits_shift_left, BITS, w_store_one(GOT.d, w_bits_shift_left(WA, count)), w_lanes(),
        WANTED.u64[i] = A.u64[i] << count);
  CHECK(v_widen_low v_widen_high w_store, DOUBLES,
        w_store(GOT.d, v_widen_low(VA), v_widen_high(VA)), v_lanes(), WANTED.d[i] = A.f[i]);
  FLOATWISE(v_narrow w_load, (w_load(A.d, &low, &high), v_narrow(low, high)), (float)A.d[i]);

  // A product of floats is exact, so it may be fused or not.
  low = w_mul_add(v_widen_low(VA), v_widen_low(VB), v_widen_low(VC));
  high = w_mul_add(v_widen_high(VA), v_widen_high(VB), v_widen_high(VC));
  CHECK(w_mul_add, DOUBLES, w_store(GOT.d, low, high), v_lanes(),
        WANTED.d[i] = (double)A.f[i] * B.f[i] + C.f[i]);
}

#ifdef v_significand
// The k with |x| / 2^k in [least, 2 least), for x that is finite and not 0.
static int octaves_above(double least, float x) {
  int k = -150;
  while (__builtin_fabsf(x) >= 2 * least * power_of_two(k)) {
    k++;
  }
  return k;
}

static float significand_of(float x) {
  return !(x >= 0)                   ? __builtin_nanf("")
         : x == 0 || x == V_INFINITY ? 1
                                     : (float)(x / power_of_two(octaves_above(0.75, x)));
}

static float exponent_of(float x) {
  return x == 0 ? -V_INFINITY : __builtin_isfinite(x) ? (float)octaves_above(1, x) : x * x;
}
#endif

static void check_optional(void) {
#ifdef v_significand
  FLOATWISE(v_significand, v_significand(VA), significand_of(A.f[i]));
  FLOATWISE(v_exponent, v_exponent(VA), exponent_of(A.f[i]));
#endif
#ifdef v_scalef
  const vf32 n = v_mul(v_bits_to_float(v_load_s8(B.s8)), v_set(1.25f));
  const vf32 v = v_bits_or(v_bits_and(VA, v_bits_set(0x807fffff)), v_set(1));
  v_store(C.f, v);
  FLOATWISE(v_scalef, v_scalef(v_less(VA, VB), v, n),
            A.f[i] < B.f[i] ? 0 : (float)(C.f[i] * power_of_two(B.s8[i] * 5 >> 2)));
#endif
#if V_HAS_FEXPA
  double powers[64] = {1};
  for (size_t i = 1; i < 64; i++) {
    powers[i] = powers[i - 1] * 0x1.02c9a3e778061p0; // 2^(1/64)
  }
  for (size_t i = 0; i < v_lanes(); i++) {
    C.u[i] = (C.u[i] & ~0x3fffu) | (64 + A.u[i] % (254 * 64)); // a normal result
  }
  FLOATWISE(v_fexpa, v_fexpa(VC),
            (float)(powers[C.u[i] % 64] * power_of_two((int)(C.u[i] >> 6 & 255) - 127)));
#endif
}

static void check_the_rest(bool skips_f16_ties) {
  check_moves();
  check_arithmetic();
  check_constant_operands();
  check_reductions();
  check_bits();
  check_doubles();
  FLOATWISE(v_load_f16, v_load_f16(A.u16 + 1), half_to_float(A.u16[1 + i]));
  CHECK(v_store_f16, BITS, v_store_f16(GOT.u16 + 1, VA), v_lanes(),
        WANTED.u16[1 + i] = nearest_half(A.f[i], GOT.u16[1 + i], skips_f16_ties));
  check_optional();
}
