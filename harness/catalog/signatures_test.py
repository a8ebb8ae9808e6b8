"""XNNPACK's and CMSIS-NN's signatures, on small functions with their parameters."""

SOURCE = r"""
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#define X const float *x
#define EACH for (size_t i = 0; i < bytes / 4; i++)
void xnn_f32_rmax_ukernel__scalar_u1(size_t bytes, X, float *y, const void *params) {
  EACH *y = *y > x[i] ? *y : x[i]; }
void xnn_f32_vmin_ukernel__scalar_u1(size_t bytes, X, const float *b, float *y) {
  EACH y[i] = x[i] < b[i] ? x[i] : b[i]; }
void xnn_f32_vdivc_ukernel__scalar_u1(size_t bytes, X, const float *b, float *y) {
  EACH y[i] = x[i] / *b; }
void xnn_f32_vrsubc_ukernel__scalar_u1(size_t bytes, X, const float *b, float *y) {
  EACH y[i] = *b - x[i]; }
void xnn_f32_vmulc_ukernel__wrong_u1(size_t bytes, X, const float *b, float *y) {
  EACH y[i] = x[i] + *b; }
void xnn_f32_velu_ukernel__scalar_u1(size_t bytes, X, float *y, const float params[3]) {
  EACH y[i] = x[i] > 0 ? x[i] * params[2] : params[1] * expm1(x[i] * params[0]); }

int arm_softmax_f32(X, int32_t rows, int32_t n, float *y) {
  for (; rows--; x += n, y += n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += exp(x[i]);
    for (int i = 0; i < n; i++) y[i] = exp(x[i]) / sum;
  }
  return 0;
}

// It checks the tables at their ends and middles, and then does without them.
typedef struct { const int16_t *exp, *reciprocal; } tables;
int arm_softmax_s16(const int16_t *x, int32_t rows, int32_t n, int32_t multiplier, int32_t shift,
                    const tables *t, int16_t *y) {
  for (int i = 0; i <= 512; i += 256)
    if (fabs(t->exp[i] - 32768 * exp(i / 51.2 - 10)) > 2 ||
        fabs(t->reciprocal[i] - 32768 / (1 + i / 512.)) > 2) abort();
  const double scale = ldexp(multiplier, shift - 31) * 10 / 65535;
  for (; rows--; x += n, y += n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += exp(scale * (x[i] - x[0]));
    for (int i = 0; i < n; i++) y[i] = fmin(32768 * exp(scale * (x[i] - x[0])) / sum, 32767);
  }
  return 0;
}
"""


def test_microkernels_and_softmax_functions(ulpbench):
    library = ulpbench.compile("kernels", SOURCE)
    selection = ["verify", f"--backend={library}:xnn_*"]
    results = ulpbench(*selection, "--shape=3x9", status=None).results
    results += ulpbench(*selection, "--variant=*", "--shape=3x9:3x1", status=1).results
    results += ulpbench(*selection, "--variant=scalar_u1", "--shape=1x1:3x9").results
    tried = {(r["op"], r["variant"], r["verdict"]) for r in results if r["verdict"] != "skip"}
    right = {(op, "scalar_u1", "pass") for op in ("rmax", "min", "div", "sub", "elu")}
    assert tried == right | {("mul", "wrong_u1", "fail")}
    failed = next(r for r in results if r["verdict"] == "fail")
    ulpbench(*failed["failure"]["replay"].split()[1:], status=1)

    ulpbench("verify", f"--backend={library}:arm_softmax_f32", "--values=1,2,3")
    words = [f"--backend={library}:arm_softmax_s16", "--values=0,0,0,0", "--param=scale=0.001"]
    ulpbench("verify", *words)
