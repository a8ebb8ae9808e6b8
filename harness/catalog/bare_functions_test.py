"""What is taken from a function's name, and what happens when the function is otherwise."""

import platform
import subprocess

import pytest
from testing import RELEASE, Ulpbench

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="of x86-64")

# The operation, the types and the signature.
SETTLED = {
    "expf32": "exp f32 scalar",
    "expf64": "exp f64 scalar",
    "expf32x": "exp f64 scalar",
    "__expf_finite": "exp f32 scalar",
    "fmaximumf": "max f32 scalar",
    "_ZGVbN2v_expf": "exp f32 vector64",
    "_ZGVbN2v___exp_finite": "exp f64 vector128",
    "_ZGVbM4vv_powf": "pow f32 vector128",
    "_ZGVbN4v_my_exp": "exp f32 vector128",
    "Sleef_exp_u10": "exp f64 scalar",
    "Sleef_cinz_expf1_u10purec": "exp f32 scalar",
    "Sleef_cinz_expd2_u10sse2": "exp f64 vector128",
    "xnn_f16_vexp_ukernel__scalar_u1": "exp f16 xnnpack",
    "xnn_f32_vsqrdiff_ukernel__scalar_u1": "squared_diff f32 xnnpack",
    "xnn_f32_raddstoreexpminusmax_ukernel__scalar_rr2_p5_u1": "raddstoreexpminusmax f32 xnnpack",
    "arm_softmax_s8_s16": "quantized_softmax s8:s16 cmsis",
    "arm_softmax_u8": "quantized_softmax u8 cmsis",
    "arm_softmax_s16": "quantized_softmax s16 cmsis",
    "arm_softmax_f32": "softmax f32 cmsis",
    "xnn_f32_rmax_ukernel__sse_u4": "rmax f32 xnnpack",
    "xnn_f32_vapproxgelu_ukernel__scalar_u1": "gelu_tanh f32 xnnpack",
    "xnn_f32_vrsubc_ukernel__scalar_u1": "sub f32 xnnpack",
    "erf": "erf f64 scalar",
    "erff": "erf f32 scalar",
    "erfcf": "erfc f32 scalar",
    "expm1f": "expm1 f32 scalar",
    "log10f32": "log10 f32 scalar",
    "_ZGVbN4v_exp2f": "exp2 f32 vector128",
    "Sleef_erff4_u10": "erf f32 vector128",
    "Sleef_erf_u10": "erf f64 scalar",
    "Sleef_log10d2_u10sse2": "log10 f64 vector128",
    "fast_exp2": "exp2 f32 array",
    "my_gelu_tanh": "gelu_tanh f32 array",
    "log_sum_exp": "logsumexp f32 array",
    "arm_vexp_f32": "exp f32 array",
    "my_expf": "exp f32 array",
    "exp_f16": "exp f16 array",
    "softmax_backward": "softmax_backward f32 array",
    "LogSoftmaxAVX2": "log_softmax f32 array",
    "logsoftmax_online_max": "log_softmax f32 array",
    "not_equal_int8": "not_equal s8:u8 array",
    "_ZN4mine7softmaxEPKfPfmm": "softmax f32 array",
}
REFUSED = {
    "--op": "asinhf fmaxf _ZGVdN8v_atanhf _ZGVbN4vv_fminf Sleef_acoshf4_u10 Sleef_fmaxf4 "
    "Sleef_fastpowf4_u3500 xnn_f32_vexpc_ukernel__sse_u4 xnn_f32_vadd_minmax_ukernel__sse_u4 "
    "expand softmax_grad softmax_log hard_sigmoid log_sigmoid mul_add cexpf ldexpf fadd "
    "quick_gelu gelu_quick",
    "--types": "expl expf64x expf128 pow _ZGVbN2v_my_exp softmax_f32_f16 softmax_s8",
    "--signature": "_ZGVbN8v_expf _ZGVbN4vu_powf _ZGVbN4vv_expf _ZGVrN4v_expf",
}

FUNCTIONS = r"""
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#define X const float *x
#define EXP(n) for (size_t i = 0; i < (n); i++) y[i] = exp(x[i]);
#define SOFTMAX(rows, n) for (size_t r = 0; r < (rows); r++, x += n, y += n) { double s = 0; \
  for (size_t i = 0; i < n; i++) s += exp(x[i]); \
  for (size_t i = 0; i < n; i++) y[i] = exp(x[i]) / s; }

void exp_output_first(float *y, X, size_t n) { EXP(n) }
void exp_count_first(size_t n, X, float *y) { EXP(n) }
void exp_count_between(X, size_t n, float *y) { EXP(n) }
void exp_in_place(float *y, size_t n) { X = y; EXP(n) }
void exp_of_bytes(X, float *y, size_t bytes) { EXP(bytes / 4) }
void exp_of_doubles(const double *x, double *y, size_t n) { EXP(n) }
void exp_of_a_matrix(X, float *y, size_t rows, size_t n) { EXP(rows * n) }
float exp_by_value(float x) { return expf(x); }
void exp_of_a_range(X, const float *end, float *y) { while (x != end) __asm__ volatile(""); }
void softmax_of_one_row(X, float *y, size_t n) { SOFTMAX(1, n) }
void softmax_columns_first(X, float *y, size_t n, size_t rows) { SOFTMAX(rows, n) }
void xnn_f32_vexp_ukernel__with_params(size_t bytes, X, float *y, const float *params) {
  EXP(bytes / 4) if (bytes % 32) y[0] *= *params; }

void exp_drops_tail(X, float *y, size_t n) { EXP(n / 8 * 8) }
void exp_overruns(X, float *y, size_t n) { EXP((n + 15) / 16 * 16) }
void exp_crashes_on_tails(X, float *y, size_t n) { if (n % 8) abort(); EXP(n) }
void exp_crashes_when_long(X, float *y, size_t n) { if (n > 64) abort(); EXP(n) }
void exp_accumulates(X, float *y, size_t n) { while (n--) y[n] += expf(x[n]); }
void exp_is_zero(X, float *y, size_t n) { while (n--) y[n] = 0; }
void exp_spoils_input(float *x, float *y, size_t n) { EXP(n) x[0] = 9; }
void softmax_first_row_only(X, float *y, size_t rows, size_t n) { SOFTMAX(1, n) }
float _ZGVbN4v_expf(void) { abort(); }

void xnn_f32_vexp_ukernel__scalar_u1(size_t bytes, X, float *y) { EXP(bytes / 4) }
void xnn_f32_vsub_ukernel__scalar_u1(size_t bytes, X, const float *b, float *y) {
  for (size_t i = 0; i < bytes / 4; i++) y[i] = x[i] - b[i]; }
"""
OTHERWISE = """exp_output_first exp_count_first exp_count_between exp_in_place exp_of_bytes
    exp_of_doubles exp_of_a_matrix exp_by_value exp_of_a_range softmax_of_one_row
    softmax_columns_first xnn_f32_vexp_ukernel__with_params"""
FAULTY = """exp_drops_tail exp_overruns exp_crashes_on_tails exp_crashes_when_long exp_accumulates
    exp_is_zero exp_spoils_input softmax_first_row_only"""


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    return Ulpbench(RELEASE / "ulpbench", tmp_path_factory.mktemp("functions"))


@pytest.fixture(scope="module")
def names(builder):
    """A library that has every name, and nothing behind them."""
    every = [*SETTLED, *" ".join(REFUSED.values()).split()]
    return builder.compile("names", "".join(f"void {n}(void) {{}}" for n in every), "-fno-builtin")


@pytest.fixture(scope="module")
def library(builder):
    return builder.compile("functions", FUNCTIONS)


def functions(library, names):
    return [f"--backend={library}:{name}" for name in names]


def test_names_that_settle_everything(ulpbench, names):
    outcome = ulpbench("list", *functions(names, SETTLED))
    assumed = [" ".join(result["assumed"].split()[1::2]) for result in outcome.results]
    assert dict(zip(SETTLED, assumed, strict=True)) == SETTLED
    lines = outcome.stderr.splitlines()
    assert len(lines) == len(SETTLED)
    assert "expf32: assumed --op exp --types f32 --signature scalar" in lines[0]


@pytest.mark.parametrize("option", REFUSED)
def test_other_names_are_refused_with_the_option_to_give(release, names, option):
    for name in REFUSED[option].split():
        assert option in release.refuses("list", f"--backend={names}:{name}"), name


def test_what_is_given_is_not_assumed(ulpbench, names):
    given = [f"--backend={names}:fmaxf", "--op=max"]
    assert ulpbench("list", *given).results[0]["assumed"] == "--types f32 --signature scalar"
    outcome = ulpbench("list", *given, "--types=f32", "--signature=scalar")
    assert "assumed" not in outcome.results[0] and not outcome.stderr


def test_a_function_of_another_signature_is_refused(release, library):
    for name in OTHERWISE.split():
        message = release.refuses("verify", f"--backend={library}:{name}", "--timeout=1")
        assert "assumed --op" in message and "give --signature" in message, name


def test_with_the_signature_given_it_is_a_failure(ulpbench, library):
    selection = [f"--backend={library}:exp_count_first", "--shape=9"]
    assert "crashed" in ulpbench.refuses("verify", *selection)
    [result] = ulpbench("verify", *selection, "--signature=array", status=1).results
    assert result["failure"]["kind"] == "crash" and "assumed" not in result["reason"]


def test_a_faulty_kernel_of_the_assumed_signature_fails(ulpbench, library):
    faulty = [*FAULTY.split(), "_ZGVbN4v_expf"]
    results = ulpbench("verify", *functions(library, faulty), "--shape=3x35", status=1).results
    assert [r["verdict"] for r in results] == ["fail"] * len(faulty)
    crashes = [r["reason"] for r in results if r["failure"]["kind"] == "crash"]
    assert len(crashes) == 3 and all("was assumed from its name" in text for text in crashes)


def test_elementwise_microkernels(ulpbench, library):
    microkernels = ["xnn_f32_vexp_ukernel__scalar_u1", "xnn_f32_vsub_ukernel__scalar_u1"]
    results = ulpbench("verify", *functions(library, microkernels), "--shape=3x35").results
    assert [(r["op"], r["verdict"]) for r in results] == [("exp", "pass"), ("sub", "pass")]


CLONES = """#include <math.h>
    #pragma omp declare simd
    float my_expf(float x) { return exp(x); }
    #pragma omp declare simd
    float my_subf(float a, float b) { return a - b; }
    #pragma omp declare simd inbranch
    double exp_f64(double x) { return exp(x); }"""


@pytest.mark.parametrize("compiler", [pytest.param("gcc", marks=x86_only), "aarch64-linux-gnu-gcc"])
def test_every_vector_variant_that_gcc_makes(release, compiler):
    """Masked or not, and of 64 bits on AArch64. AVX-512 may need Bochs, and so no C library."""
    library = release.compile("clones", CLONES, "-fopenmp-simd", compiler=compiler)
    symbols = subprocess.check_output(["nm", "-Dj", library], text=True).split()
    variants = [name for name in symbols if name.startswith("_ZGV") and name[4] != "e"]
    results = release("verify", *functions(library, variants), "--shape=37").results
    assert len(variants) >= 9  # GCC 14 no longer makes one for a single double
    assert [result["verdict"] for result in results] == ["pass"] * len(variants)


@x86_only
def test_the_mask_of_avx512(release):
    source = """#pragma omp declare simd inbranch
        float my_subf(float a, float b) { return a - b; }"""
    library = release.compile("masked", source, "-fopenmp-simd", compiler="gcc")
    [result] = release("verify", f"--backend={library}:_ZGVeM16vv_my_subf", "--shape=37").results
    assert result["verdict"] == "pass"
