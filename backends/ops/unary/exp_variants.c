// The kernels of exp beyond those of its row in functions.h.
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

UNARY_VARIANTS(DEFINE_UNARY)
