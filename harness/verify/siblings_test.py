"""Six kinds of vectors share out the problems, and still miss no tail."""

from testing import RISCV_BOARD

# An rmax in scalar code that is wrong on one row alone: of LENGTH, at BITS, with lanes ONES or not.
BACKEND = """
#include <ulpbench/backend.h>
static int sets_ones(void) {
  long lane;
  __asm__ volatile("vsetivli zero, 2, e32, m1, ta, ma; vmv.v.i v8, 0;"
                   "vsetivli zero, 1, e32, m1, ta, ma; vadd.vi v8, v8, 0;"
                   "vsetivli zero, 1, e64, m1, ta, ma; vmv.x.s %%0, v8"
                   : "=r"(lane) : : "v8", "vl", "vtype");
  return lane != 0;
}
static void rmax(const ulpb_call *call, int is_wrong_here, size_t length) {
  const ulpb_tensor *t = call->inputs[0];
  const size_t cols = t->rank ? t->shape[t->rank - 1] : 1;
  size_t rows = 1;
  for (unsigned d = 0; d + 1 < t->rank; d++) rows *= t->shape[d];
  const volatile float *x = t->data;
  for (float *y = call->outputs[0]->data; cols && rows--; x += cols, y++) {
    float peak = -__builtin_inff();
    for (size_t i = 0; i < cols; i++) peak = x[i] > peak || x[i] != x[i] ? x[i] : peak;
    *y = is_wrong_here && cols == length ? __builtin_nanf("") : peak;
  }
}
static long bits(void) { long bytes; __asm__("csrr %%0, vlenb" : "=r"(bytes)); return 8 * bytes; }
%s
static const ulpb_kernel rows[] = {%s};
ULPB_EXPORT(rows);"""


def backend(ulpbench, faults):
    """Its rows name no features, and are found out."""
    kernels = "".join(
        f"static void k{i}(const ulpb_call *c) {{ rmax(c, {where}, {length}); }}"
        for i, (where, length) in enumerate(faults)
    )
    rows = "".join(f'{{"rmax", "f32", "k{i}", .run = k{i}}},' for i in range(len(faults)))
    flags = ["--target=riscv64-linux-gnu", "-march=rv64gcv", "-fuse-ld=lld"]
    library = ulpbench.compile("rows", BACKEND % (kernels, rows), *flags, compiler="clang-19")
    return f"--backend={library}"


def test_a_fault_of_one_tail_is_found_and_placed(ulpbench):
    faults = {
        ("bits() == 128 && !sets_ones()", 63): "at 128 bits and with agnostic lanes kept",
        ("bits() == 1024 && sets_ones()", 511): "at 1024 bits and with agnostic lanes set to ones",
        ("bits() != 256", 47): "at 128 or 1024 bits",
        ("bits() <= 256", 43): "at 256 bits or fewer",
    }
    results = ulpbench("verify", backend(ulpbench, faults), status=1).results
    for i, words in enumerate(faults.values()):
        causes = {
            r["failure"]["cause"] for r in results if r["variant"] == f"k{i}" and "failure" in r
        }
        assert causes == {f"it goes wrong only {words}"}


def test_a_fault_that_one_finds_fails_all(release):
    results = release("verify", backend(release, [("1", 4095)]), status=1).results
    assert [r["verdict"] for r in results] == ["fail"] * 6
    assert not any("only" in r["failure"].get("cause", "") for r in results)


def test_the_six_get_every_problem_and_only_short_rows_again(release):
    honest = backend(release, [("0", 0)])
    shares = release("verify", honest).results
    [whole] = release("verify", honest, f"--launcher={RISCV_BOARD},v=true").results
    assert {r["sample_name"] for r in shares} == {"core, shared out"}
    # Besides one that has its turn, rows to 72, 136 and 520 go to 6, 4 and 2 of them.
    extra = sum(r["problems"] for r in shares) - whole["problems"]
    assert 72 * 5 + 64 * 3 + 384 <= extra <= 72 * 5 + 64 * 4 + 384 * 2
