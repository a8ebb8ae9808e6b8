// The kernels of exp beyond those of its row in functions.h.
#include "backends/layout/map.h"
#include "backends/math/f64.h"
#include "backends/ops/unary/table.h"

// A vf64 is one block, or two where it has as many lanes as a vf32.
INLINE void exp_doubles(const double *x, double *y, size_t blocks) {
  const size_t per_vector = w_lanes() > 1 && w_lanes() == v_lanes() ? 2 : 1;
  size_t vectors = blocks / per_vector;
  for (; vectors >= 2; vectors -= 2, x += 2 * w_lanes(), y += 2 * w_lanes()) {
    vf64 a = w_load_one(x);
    vf64 b = w_load_one(x + w_lanes());
    w_exp_of_two(&a, &b);
    w_store_one(y, a);
    w_store_one(y + w_lanes(), b);
  }
  if (vectors) {
    w_store_one(y, w_exp_anywhere(w_load_one(x)));
  }
  if (blocks % per_vector) {
    double padded[V_MAX_LANES];
    w_store_one(padded, w_set(0));
    n_store(padded, n_load(x + vectors * w_lanes()));
    w_store_one(padded, w_exp_anywhere(w_load_one(padded)));
    n_store(y + vectors * w_lanes(), n_load(padded));
  }
}

DEFINE_UNARY_KERNEL(exp_f64_default, exp_doubles(x, y, blocks))

// From here on a vf32 may be four vectors.
#include "backends/ops/unary/loops.h"

#include "backends/math/exp.h"

UNARY_VARIANTS(DEFINE_UNARY)
