// Makes a kernel of each function that functions.h lists.
#include "backends/layout/map.h"
#include "backends/math/f64.h"
#include "backends/ops/unary/table.h"

INLINE void exp_doubles(const double *x, double *y, size_t blocks) {
  for (; blocks >= 2; blocks -= 2, x += 2 * w_lanes(), y += 2 * w_lanes()) {
    vf64 a = w_load_one(x);
    vf64 b = w_load_one(x + w_lanes());
    w_exp_of_two(&a, &b);
    w_store_one(y, a);
    w_store_one(y + w_lanes(), b);
  }
  if (blocks) {
    w_store_one(y, w_exp_anywhere(w_load_one(x)));
  }
}

DEFINE_UNARY_KERNEL(exp_f64_default, exp_doubles(x, y, blocks))

// From here on a vf32 may be four vectors.
#include "backends/ops/unary/loops.h"

#include "backends/math/exp.h"
#include "backends/math/gelu.h"
#include "backends/math/gelu_tanh.h"
#include "backends/math/log_f32.h"
#include "backends/math/sigmoid.h"
#include "backends/math/silu.h"
#include "backends/math/tanh.h"

#define DEFINE_UNARY(op, type, variant, function, bound, flushes)                                  \
  static void op##_##type##_##variant##_loop(const void *x, void *y, size_t count) {               \
    map_formula(&(function).type, TYPE_##type, x, y, count, op##_##type##_##variant##_loop);       \
  }                                                                                                \
  void op##_##type##_##variant(const ulpb_call *call) {                                            \
    map_elements(call, op##_##type##_##variant##_loop, flushes);                                   \
  }
#define DEFINE_UNARY_FUNCTION(...) IN_ALL_TYPES(DEFINE_UNARY, __VA_ARGS__)

UNARY_FUNCTIONS(DEFINE_UNARY_FUNCTION)
UNARY_VARIANTS(DEFINE_UNARY)
