"""Loading: tables of other versions, the identity of a build, and instructions that are lacking."""

import platform
import shutil

import pytest
from testing import ARM_QEMU, RISCV_BOARD

HOST = platform.machine()

# backend.h's structs, cut short or grown by the preprocessor. Whatever lies past their ends is
# hostile: a pointer that leads nowhere, or a count that is not 0.
OTHER_VERSION = """
#include <ulpbench/backend.h>
#include <string.h>
static void run(const ulpb_call *c) { memcpy(c->outputs[0]->data, c->inputs[0]->data, 4); }
static struct { ulpb_claim known; char more[64]; } claim = {
    {CLAIM, FLAGS, 1, -8, 0x1.62e42ep6, 4, 4, 9}, "a later field"};
static char rows[2 * ROW + sizeof(ulpb_kernel)] __attribute__((aligned(8)));
static struct { ulpb_backend known; char more[64]; } table __asm__("ulpbench_backend_") = {
    {TABLE, ROW, 2, (void *)rows, TABLE < sizeof(ulpb_backend) ? (char *)1 : "ours"}, "later"};
extern const ulpb_backend ulpbench_backend __attribute__((alias("ulpbench_backend_")));
__attribute__((constructor)) static void fill(void) {
  memset(rows, 1, sizeof rows);
  for (int i = 0; i < 2; i++) {
    ulpb_kernel row = {"rmax", "f32", i ? "second" : "first", 0, &claim.known, run};
    memcpy(rows + i * ROW, &row, ROW < sizeof row ? ROW : sizeof row);
  }
}"""
TODAY = {"TABLE": 32, "ROW": 56, "CLAIM": 48, "FLAGS": "ULPB_BOUNDED_DOMAIN"}


def other_version(ulpbench, **sizes):
    flags = [f"-D{name}={value}" for name, value in (TODAY | sizes).items()]
    return ulpbench.compile("other", OTHER_VERSION, "-w", *flags)


@pytest.mark.parametrize(
    ("sizes", "fields"),
    [
        ({"TABLE": 24, "ROW": 48, "CLAIM": 16, "FLAGS": 0}, set()),
        ({"CLAIM": 40}, {"domain", "overread"}),
        ({"TABLE": 64, "ROW": 80, "CLAIM": 72}, {"domain", "overread", "sum_depth"}),
    ],
)
def test_structs_of_other_sizes_load(release, sizes, fields):
    results = release("verify", "--backend", other_version(release, **sizes), "--values=1").results
    assert [r["variant"] for r in results if r["verdict"] == "pass"] == ["first", "second"]
    assert results[0]["claim"].keys() & {"domain", "overread", "sum_depth"} == fields
    assert results[0].get("compiler") == (None if sizes.get("TABLE") == 24 else "ours")


@pytest.mark.parametrize("sizes", [{"TABLE": 16}, {"ROW": 40}, {"CLAIM": 8}, {"CLAIM": 24}])
def test_structs_without_a_required_field_are_refused(release, sizes):
    assert "size" in release.refuses("list", "--backend", other_version(release, **sizes))


def test_a_claim_of_no_bound_keeps_its_exact_domain(release):
    source = OTHER_VERSION.replace("FLAGS, 1,", "FLAGS, ULPB_NO_BOUND,")
    library = release.compile("none", source, "-w", *(f"-D{k}={v}" for k, v in TODAY.items()))
    claim = release("list", "--backend", library).results[0]["claim"]
    assert "max_ulp" not in claim
    assert claim["exact_domain"] == "[-0x1p+3, 0x1.62e42ep+6]"


def build_of(ulpbench, function, *where):
    return ulpbench("list", f"--backend={function}", *where).results[0]["build"]


def test_build_follows_the_code_and_not_its_place(release):
    front = "float work(float); float expf(float x) { return work(x); }"
    builds = []
    for folder, scale in (("here", 1), ("far away", 1), ("changed", 2)):
        path = release.folder / folder
        path.mkdir()
        work = f"float scale = {scale}; float work(float x) {{ return x * scale; }}"
        debugging = "-g", f"-fdebug-prefix-map=/=/{folder}"
        release.compile(f"{folder}/libwork", work, *debugging)
        links = f"-L{path}", "-lwork", "-Wl,-rpath,$ORIGIN"
        builds.append(
            build_of(release, f"{release.compile(f'{folder}/front', front, *links)}:expf")
        )
    assert builds[0] == builds[1] != builds[2]


def test_build_of_a_loader_name_and_under_an_emulator(release, freestanding):
    with open("/proc/self/maps") as maps:
        libm = next(line.split()[-1] for line in maps if "/libm.so" in line)
    copy = shutil.copy(libm, release.folder / "copy.so")
    assert build_of(release, "libm.so.6:expf") == build_of(release, f"{copy}:expf")
    function = f"{freestanding('x86_64', 'float expf(float x) { return x; }')}:expf"
    assert build_of(release, function) == build_of(release, function, "--emulate")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_build_of_a_large_library(release, build_id):
    source = "const char table[9 << 20] = {[8 << 20] = %d}; float expf(float x) { return x; }"
    libraries = [release.compile(f"v{i}", source % i, f"-Wl,--build-id={build_id}") for i in (1, 2)]
    assert len({build_of(release, f"{library}:expf") for library in libraries}) == 2


def test_a_library_that_is_replaced_during_a_run_is_no_pass(release):
    """Its first call puts another build in its place, which the next runner loads."""
    source = """#include <math.h>
        #include <stdio.h>
        int build = BUILD;
        float my_exp(float x) { static int once; if (!once++) rename("later.so", "first.so");
                                return expf(x); }"""
    release.compile("later", source, "-DBUILD=2")
    function = f"--backend={release.compile('first', source, '-DBUILD=1')}:my_exp"
    [result] = release("verify", function, "--signature=scalar", "--jobs=4", status=2).results
    assert result["verdict"] == "skip" and "replaced by another build" in result["reason"]


ROWS = """
#include <ulpbench/backend.h>
#define KERNEL(name, text) static void name(const ulpb_call *c) { \\
  *(float *)c->outputs[0]->data = *(float *)c->inputs[0]->data; __asm__ volatile(text); }
%s
static const ulpb_kernel rows[] = {%s};
ULPB_EXPORT(rows);"""
OLD_ARM = f"--launcher={ARM_QEMU} -cpu cortex-a53"
OLD_X86 = "--launcher=qemu-x86_64 -cpu Nehalem"
FLOATS = "vsetivli zero, 1, e32, m2, ta, ma;"
HALVES = "vsetivli zero, 1, e16, m2, ta, ma;"
X86_TRAPS = {"ud2": "fail", "int3": "fail", ".byte 0xff, 0xff": "fail"}
FMA4 = "vfmaddps %xmm0, %xmm0, %xmm0, %xmm0"


@pytest.mark.parametrize(
    ("architecture", "where", "verdicts"),
    [
        pytest.param(
            "x86_64",
            OLD_X86,
            {"vzeroupper": "skip", "vaddps %zmm0, %zmm0, %zmm0": "skip", FMA4: "skip"}
            | {".byte 0x62, 0xff, 0xff, 0xff, 0xff": "fail", **X86_TRAPS},
            marks=pytest.mark.skipif(HOST != "x86_64", reason="needs the C library of x86-64"),
        ),
        ("x86_64", "--emulate", {FMA4: "skip"}),
        (
            "aarch64",
            OLD_ARM,
            {"ptrue p0.b": "skip", "fadd h0, h0, h0": "skip", "udf #0": "fail", "brk #1": "fail"}
            | {".inst 0xffffffff": "fail", ".inst 0xdeadbeef": "fail"},
        ),
        (
            "riscv64",
            f"--launcher={RISCV_BOARD},zbb=false",
            {"vsetvli t0, zero, e32, m1, ta, ma": "skip", "vle32.v v8, (sp)": "skip"}
            | {"csrr t0, vlenb": "skip", "clz t0, t0": "skip", "fadd.h ft0, ft0, ft0": "skip"}
            | {".4byte 0x0000000b": "skip", "unimp": "fail", "ebreak": "fail"}
            | {".4byte 0xffffffff": "fail", "csrr t0, mstatus": "fail"},
        ),
        (
            "riscv64",
            f"--launcher={RISCV_BOARD},v=true",
            {f"{FLOATS} vandn.vv v8, v8, v8": "skip", f"{FLOATS} vfadd.vv v8, v8, v8": "pass"}
            | {f"{FLOATS} vfadd.vv v9, v8, v8": "fail"}  # a misaligned group
            | {f"{HALVES} vfwcvtbf16.f.f.v v8, v12": "skip"}
            | {"li t0, -1; vsetvl t0, zero, t0; vfadd.vv v8, v8, v8": "fail"},  # no type
        ),
        (
            "hexagon",
            "--emulate",
            {"v0.qf32 = vadd(v0.sf, v1.sf)": "skip", "{ r0 = #0; v0.sf = v0.qf32 }": "skip"}
            | {"q0 = vcmp.gt(v0.sf, v1.sf)": "skip", "v0.hf = vcvt(v0.h)": "skip"}
            | {"v0.w = vmax(v0.w, v1.w)": "pass", "r0 = memw(##0xbadc0fec)": "fail"},
        ),
    ],
)
def test_a_lacking_instruction_is_a_skip_and_a_trap_is_a_crash(
    release, freestanding, architecture, where, verdicts
):
    """No row names its features."""
    kernels = "".join(f'KERNEL(k{i}, "{text}")' for i, text in enumerate(verdicts))
    rows = "".join(f'{{"rmax", "f32", "k{i}", .run = k{i}}},' for i in range(len(verdicts)))
    flags = ["-mhvx-qfloat", "-mhvx-ieee-fp"] if architecture == "hexagon" else []
    flags += ["-march=rv64gcv_zbb_zfh_zvbb_zvfbfmin"] if architecture == "riscv64" else []
    library = freestanding(architecture, ROWS % (kernels, rows), *flags)
    results = release("verify", "--backend", library, where, "--values=1", status=None).results
    assert dict(zip(verdicts, (r["verdict"] for r in results), strict=True)) == verdicts
    words = {"skip": "lacks an instruction", "fail": "crashed", "pass": ""}
    assert all(words[r["verdict"]] in r.get("reason", "") for r in results)


def test_vectors_of_half_floats_run_or_are_a_skip_as_their_feature_says(release, freestanding):
    """QEMU 7.2 runs them unasked, and later ones do not."""
    rows = '{"rmax", "f32", "named", "zvfh", .run = k}, {"rmax", "f32", "unnamed", .run = k}'
    library = freestanding("riscv64", ROWS % (f'KERNEL(k, "{HALVES} vfadd.vv v8, v8, v8")', rows))
    board = f"--launcher={RISCV_BOARD},v=true"
    results = release("verify", "--backend", library, board, "--values=1", status=None).results
    named, unnamed = sorted(results, key=lambda result: result["variant"])
    assert named["verdict"] == unnamed["verdict"] != "fail"
    assert named["vector_bits"] == 128


@pytest.mark.skipif(HOST != "x86_64", reason="of x86-64")
def test_a_function_that_this_cpu_cannot_run_is_emulated(release, freestanding):
    source = """void my_exp(const float *x, float *y, unsigned long n) {
          __asm__ volatile("vaddps %zmm0, %zmm0, %zmm0"); while (n--) y[n] = 1; }
        void xnn_f32_vexp_ukernel__avx512f_u16(void) {}"""
    backend = f"--backend={freestanding('x86_64', source)}:"
    [tried] = release("verify", backend + "my_exp", "--signature=array", "--values=0").results
    [named] = release("list", backend + "xnn_f32_vexp_ukernel__avx512f_u16").results
    with open("/proc/cpuinfo") as cpuinfo:
        execution = "native" if "avx512f" in cpuinfo.read() else "emulated"
    assert (tried["verdict"], tried["execution"], named["execution"]) == ("pass", *[execution] * 2)


def test_xnnpack_may_read_a_vector_too_far_on_hexagon(release, freestanding):
    source = """#define KERNEL(name, last) void name(int bytes, volatile char *x, float *y) { \\
          x[bytes + last]; while ((bytes -= 4) >= 0) y[bytes / 4] = 1; }
        KERNEL(xnn_f32_vexp_ukernel__hvx_u32, 127) KERNEL(xnn_f32_vexp_ukernel__hvx_u64, 128)"""
    backend = f"--backend={freestanding('hexagon', source)}:xnn_f32_vexp_ukernel__hvx_u"
    results = release("verify", backend + "32", backend + "64", "--values=0", status=1).results
    assert [r["verdict"] for r in results] == ["pass", "fail"]
