"""A user's own elementwise function, through every command."""

import numpy as np
import pytest
from small_kernels import replayed

REFERENCES = """
#include <mpfr.h>
int softsign(mpfr_t y, const mpfr_t x, mpfr_rnd_t r) {
  if (mpfr_inf_p(x)) return mpfr_set_si(y, mpfr_sgn(x), r);
  mpfr_abs(y, x, r);
  mpfr_add_ui(y, y, 1, MPFR_RNDU);
  return mpfr_div(y, x, y, r);
}
// Named as one of ours is, and with a small jump at no round number.
int gelu(mpfr_t y, const mpfr_t x, mpfr_rnd_t r) {
  return mpfr_mul_d(y, x, mpfr_cmp_d(x, 0x1.234568p+2) < 0 ? 0.25 : 0.5, r);
}
// It reads its second input only below 0.
int leaky(mpfr_t y, const mpfr_t a, const mpfr_t b, mpfr_rnd_t r) {
  return mpfr_signbit(a) && !mpfr_nan_p(a) ? mpfr_mul(y, a, b, r) : mpfr_set(y, a, r);
}
"""
KERNELS = """
#include <math.h>
float softsign(float x) { return isinf(x) ? copysignf(1, x) : x / (1 + fabsf(x)); }
float one_wrong(float x) { return x == 0x1.0005a4p+0f ? softsign(x) * 1.000001f : softsign(x); }
float jumps(float x) { return x * (x < 0x1.234568p+2f ? 0.25f : 0.5f); }
float jumps_late(float x) { return x * (x <= 0x1.234568p+2f ? 0.25f : 0.5f); }
float leaky(float a, float b) { return signbit(a) ? a * b : a; }
float leaks_too_much(float a, float b) { return signbit(a) ? a * fabsf(b) : a; }
"""


@pytest.fixture
def own(ulpbench):
    """Gives the options for a kernel and a reference."""
    ulpbench.compile("references", REFERENCES, "-lmpfr")
    ulpbench.compile("kernels", KERNELS)
    return lambda kernel, reference: [
        f"--backend=kernels.so:{kernel}",
        "--signature=scalar",
        "--types=f32",
        f"--reference=references.so:{reference}",
    ]


def test_wrong_kernels_fail_shrink_and_replay(ulpbench, own):
    for right, wrong, reference, op in [
        ("jumps", "jumps_late", "gelu", "user_gelu"),
        ("leaky", "leaks_too_much", "leaky", "leaky"),
    ]:
        assert ulpbench("verify", *own(right, reference), "--shape=4x200").results[0]["op"] == op
        (result,) = ulpbench("verify", *own(wrong, reference), "--shape=4x200", status=1).results
        assert result["failure"]["case"].startswith("shape=1x1")
        assert replayed(ulpbench, result)["verdict"] == "fail"


def test_sweep_finds_one_input_and_result_opens_alone(ulpbench, own):
    shard = ["--exhaustive", f"--shard={0x3F800000 // 2**15 % 997 + 1}/997"]
    (result,) = ulpbench("verify", *own("softsign", "softsign"), *shard, status=None).results
    assert result["verdict"] != "fail" and "interpolated" in result["notes"][0]
    (result,) = ulpbench("verify", *own("one_wrong", "softsign"), *shard, status=1).results
    assert float.fromhex(result["worst"]["input"]) == float.fromhex("0x1.0005a4p+0")
    (ulpbench.folder / "references.so").unlink()
    (ulpbench.folder / "outcome.json").rename(ulpbench.folder / "kept.json")
    assert "softsign" in ulpbench("report", "kept.json", status=None).stdout


def test_source_as_reference_judges_files(ulpbench):
    (ulpbench.folder / "own.c").write_text(
        REFERENCES.replace("int softsign", "static int softsign")
    )
    x = np.float64([-3, 1e-300, 0.1, 1e300])
    files = ["--reference=own.c:softsign", "--input", ulpbench.save("x.npy", x), "--output=y.npy"]
    ulpbench.save("y.npy", x / (1 + abs(x)))
    ulpbench("judge", *files)
    ulpbench.save("y.npy", x / (1 + abs(x)) * (1 - 1e-14))
    ulpbench("judge", *files, status=1)


def test_bench_takes_it(ulpbench, own):
    results = ulpbench("bench", *own("softsign", "softsign"), "--op=mine", "--shape=64").results
    assert {r["op"] for r in results} == {"mine"}


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("libmpfr.so.6", "FILE:FUNCTION"),
        ("libmpfr.so.6:mpfr_nothing", "undefined symbol"),
        ("libmpfr.so.6:mpfr_fma", "crashes"),
        ("libmpfr.so.6:mpfr_lgamma", "changes an input"),
        ("libmpfr.so.6:mpfr_rint", "rounding mode"),
        ("libm.so.6:sinf", "does not set its result"),
    ],
)
def test_what_is_no_reference(ulpbench, reference, words):
    assert words in ulpbench.refuses("verify", "--backend=libm.so.6:sinf", "--reference", reference)


def test_a_policy_holds_for_a_projects_own_operation(ulpbench, own):
    section = "[kernel k]\nbackend = kernels.so:softsign\nsignature = scalar\ntypes = f32\n"
    section += "reference = references.so:softsign\nop = SoftSign\n"
    (ulpbench.folder / "own.ini").write_text(section)
    (ulpbench.folder / "ulpbench-gate.ini").write_text("[accuracy]\nSoftSign = 0\n")
    ulpbench("verify", "--backend=own.ini", "--shape=8", "--json=base.json")
    [result] = ulpbench("gate", "base.json", "own.ini", "--shape=8").results
    assert (result["op"], result["threshold_percent"]) == ("SoftSign", 0)
