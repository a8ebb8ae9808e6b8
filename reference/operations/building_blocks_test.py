"""rmax and raddstoreexpminusmax in 16 bits."""

import numpy as np

SOURCE = r"""
#include <math.h>
#include <stddef.h>
typedef _Float16 half;

// Works in `real`, adds in `total`, and flushes what is below the cut-off.
#define SUM(name, real, total, cut_off, term, is_added)                                    \
  void xnn_f16_raddstoreexpminusmax_ukernel__##name(size_t bytes, const half *x,           \
                                                    const half *max, half *y, half *sum) { \
    total all = 0;                                                                         \
    for (size_t i = 0, n = bytes / 2; i < n; i++) {                                        \
      const real d = (real)x[i] - (real)*max;                                              \
      const real value = d < cut_off ? 0 : (term);                                         \
      y[i] = value;                                                                        \
      all += is_added ? value : 0;                                                         \
    }                                                                                      \
    *sum = all;                                                                            \
  }
SUM(in_f32, float, float, -200, expf(d), 1)
SUM(in_f16, half, float, -9.703125, expf(d), 1)
SUM(adds_in_f16, half, half, -9.703125, expf(d), 1)
SUM(early_cut_off, float, float, -9.6, expf(d), 1)
SUM(coarse_exp, float, float, -200, expf(d * 1.002f), 1)
SUM(sum_skips_tail, float, float, -200, expf(d), (n < 8 || i < n / 8 * 8))

void xnn_f16_rmax_ukernel__plain(size_t bytes, const half *x, half *max) {
  for (size_t i = 0; i < bytes / 2; i++) *max = x[i] > *max ? x[i] : *max;
}
void xnn_f16_rmax_ukernel__compares_bits(size_t bytes, const short *x, short *max) {
  for (size_t i = 0; i < bytes / 2; i++) *max = !i || x[i] > *max ? x[i] : *max;
}
"""


def test_honest_f16_kernels_pass_and_faulty_ones_fail(ulpbench):
    library = ulpbench.compile("kernels", SOURCE)
    selection = ["verify", f"--backend={library}:xnn_*", "--shape=6x523"]
    assert "as f16 or as a float" in ulpbench.refuses(*selection)
    outcome = ulpbench(*selection, "--signature=xnnpack", status=1)
    wrong = {r["variant"]: r.get("failure", {}).get("element", "")[:1] for r in outcome.results}
    assert wrong == {
        **dict.fromkeys(["in_f32", "in_f16", "plain"], ""),
        **dict.fromkeys(["early_cut_off", "coarse_exp"], "y"),
        **dict.fromkeys(["adds_in_f16", "sum_skips_tail"], "s"),
        "compares_bits": "m",
    }
    assert sum(r["verdict"] == "pass" for r in outcome.results) == 3


def test_a_sum_may_lose_every_flushed_term(release):
    x = release.save("x.npy", np.float16(np.random.default_rng(0).uniform(-11, -10, (50, 9))))
    y = release.save("y.npy", np.zeros((50, 9), "f2"))
    zeros = release.save("zeros.npy", np.zeros((50, 1), "f2"))
    files = [f"--input={x}", f"--input={zeros}", f"--output={y}", f"--output={zeros}"]
    release("judge", "--op=raddstoreexpminusmax", *files, "--max-ulp=1")
