"""Anyone's kernel for RISC-V's vectors, from a source or from a library."""

import pytest

FUNCTIONS = """
#include <riscv_vector.h>
#define EXPORT __attribute__((visibility("default")))
#define OF_VECTOR(name, m) EXPORT vfloat32##m##_t name(vfloat32##m##_t x) { \\
  return __riscv_vfsqrt(x, __riscv_vsetvlmax_e32##m()); }
OF_VECTOR(Sleef_sqrtfx_u05rvvm1, m1) OF_VECTOR(Sleef_sqrtfx_u05rvvm2nofma, m2)
EXPORT vfloat64m2_t Sleef_sqrtdx_u05rvvm2(vfloat64m2_t x) {
  return __riscv_vfsqrt(x, __riscv_vsetvlmax_e64m2());
}
static inline vfloat32m4_t sqrt_with_length(vfloat32m4_t x, int vl) {
  __asm__ volatile("vmv.v.i v24, 0" : : : "v24", "v25", "v26", "v27"); // Clang 19 saves none
  return __riscv_vfsqrt(x, vl);
}
static inline vfloat32m8_t sub_of_groups(const vfloat32m8_t a, vfloat32m8_t b, size_t vl) {
  return __riscv_vfsub(a, b, vl);
}
static inline vfloat32mf2_t sqrt_of_half(vfloat32mf2_t x, size_t vl) {
  return __riscv_vfsqrt(x, vl);
}

__attribute__((noinline)) static void sqrt_loop(size_t n, const float *x, float *y) {
  for (size_t vl; n; n -= vl, x += vl, y += vl) {
    vl = __riscv_vsetvl_e32m8(n);
    __riscv_vse32(y, __riscv_vfsqrt(__riscv_vle32_v_f32m8(x, vl), vl), vl);
  }
}
EXPORT void xnn_f32_vsqrt_ukernel__rvv_u8v(size_t bytes, const float *x, float *y, void *p) {
  sqrt_loop(bytes / 4, x, y);
}
EXPORT float plain_sqrt(float x) { return x < 0 ? __builtin_nanf("") : __builtin_sqrtf(x); }
"""
RVV = ["--isa=rvv", "--cflags=-fno-math-errno"]


def verdicts(results):
    return [r["verdict"] for r in results]


@pytest.mark.parametrize(
    ("function", "signature"),
    [("sqrt_with_length", "scalable_m4"), ("sub_of_groups", "scalable_m8")],
)
def test_a_prototype_gives_the_group_of_registers(ulpbench, function, signature):
    (ulpbench.folder / "f.cc").write_text(FUNCTIONS)
    results = ulpbench("verify", f"--backend=f.cc:{function}", *RVV, "--shape=263").results
    assert verdicts(results) == ["pass"] * 6
    assert results[0]["assumed"].endswith(signature)


def test_vectors_that_no_signature_passes_are_refused(release):
    (release.folder / "f.c").write_text(FUNCTIONS)
    for function, options in (("sqrt_of_half", []), ("sqrt_with_length", ["--signature=scalable"])):
        outcome = release("list", f"--backend=f.c:{function}", *RVV, *options, status=2)
        assert "--call" in outcome.stderr
    group = ["--backend=libm.so.6:sqrtf", "--signature=scalable_m2"]
    assert "no vectors of that width" in release.refuses("list", *group)


def test_names_in_a_library(release):
    flags = ["--target=riscv64-linux-gnu", "-march=rv64gcv", "-fuse-ld=lld", "-fno-math-errno"]
    library = release.compile("libf", FUNCTIONS, *flags, compiler="clang-19")
    selection = [f"--backend={library}:Sleef_*", f"--backend={library}:xnn_*", "--shape=263"]
    results = release("verify", *selection).results
    assert verdicts(results) == ["pass"] * 24

    # It reaches no vector instruction, though the library has some.
    scalar = [f"--backend={library}:plain_sqrt", "--signature=scalar", "--values=4"]
    [result] = release("verify", *scalar).results
    assert "vector_bits" not in result


# Each takes for granted what a register holds on entry, in void f(a0 = x, a1 = y, a2 = n).
TRUSTS = {
    "nothing": "vsetvli zero, a2, e32, m1, ta, ma; vle32.v v8, (a0)",
    "type": "vle32.v v8, (a0)",
    "zeros": "vsetvli zero, a2, e32, m1, ta, ma; vle32.v v9, (a0); vfadd.vv v8, v8, v9",
    "least": "vsetvli zero, a2, e32, m1, ta, ma; vle32.v v9, (a0); vfmax.vv v8, v9, v24",
    "rounding": "vsetvli zero, a2, e32, m1, ta, ma; vle32.v v8, (a0); vadd.vv v8, v8, v8;"
    "vadd.vi v8, v8, -1; vssrl.vi v8, v8, 1",
}


def test_vector_state_is_poison_on_entry(release):
    text = "".join(
        f".globl {name}; {name}: {body}; vfsqrt.v v8, v8; vse32.v v8, (a1); ret\n"
        for name, body in TRUSTS.items()
    )
    (release.folder / "f.s").write_text(text)
    selection = ["--backend=f.s:*", "--isa=rvv", "--op=sqrt", "--signature=array", "--max-ulp=0.25"]
    results = release("verify", *selection, "--values=1,4,16", status=1).results
    expected = {(name, "pass" if name == "nothing" else "fail") for name in TRUSTS}
    assert {(r["variant"], r["verdict"]) for r in results} == expected


# Each drops the fraction of a sum with 0.75, which a conversion to nearest would not.
TRUNCATIONS = """
#include <riscv_vector.h>
#define SUM __riscv_vfadd(__riscv_vfadd(a, b, vl), 0.75f, vl)
vfloat32m1_t add_same(vfloat32m1_t a, vfloat32m1_t b, size_t vl) {
  return __riscv_vfcvt_f(__riscv_vfcvt_rtz_x(SUM, vl), vl);
}
vfloat32m2_t add_wide(vfloat32m2_t a, vfloat32m2_t b, size_t vl) {
  return __riscv_vfncvt_f(__riscv_vfwcvt_rtz_xu(SUM, vl), vl);
}
vfloat32m4_t add_narrow(vfloat32m4_t a, vfloat32m4_t b, size_t vl) {
  return __riscv_vfwcvt_f(__riscv_vfncvt_rtz_x(SUM, vl), vl);
}"""


def test_conversions_toward_zero_run_on_any_qemu_and_are_never_miscounted(release):
    (release.folder / "f.c").write_text(TRUNCATIONS)
    whole = "--values=" + ",".join(map(str, range(37)))
    selection = ["--backend=f.c:add_*", "--isa=rvv"]
    assert verdicts(release("verify", *selection, whole, whole).results) == ["pass"] * 18
    for result in release("bench", *selection, whole, whole, status=None).results:
        assert result.get("count_per_element", 0) < 50
        assert "count" in result or "cannot count" in result["reason"]
