"""Functions from sources, with and without --call: what is built, and when it is built again."""

import os
import shlex
import signal
import subprocess
import time

import pytest
from testing import RELEASE

FAMILY = r"""
#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include "scale.h"
void elsewhere(void);
__attribute__((visibility("default"))) void unrelated(void) { elsewhere(); }
void vexp_declared(size_t bytes, const float *x, float *y);

#define EXP(name, factor) void name(size_t bytes, const float *x, float *y) { \
  assert(bytes); float *copy = malloc(bytes); memcpy(copy, x, bytes); \
  for (size_t i = 0; i < bytes / 4; i++) y[i] = expf(copy[i]) * factor; \
  free(copy); }
static EXP(vexp_u1, SCALE)
inline EXP(vexp_u2, 1)
__attribute__((visibility("hidden"))) EXP(vexp_wrong, 1.001f)
"""
CALL = "--call=f(4 * n, x, y)"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def verdicts(outcome, key="variant"):
    return {result[key]: result["verdict"] for result in outcome.results}


def replay(program, result, status=1):
    return program(*shlex.split(result["failure"]["replay"])[1:], status=status)


@pytest.fixture
def spy(tmp_path):
    """An environment with its own cache, and a function that counts the compiler's runs."""
    log = tmp_path / "runs"
    # Without its own folder in PATH, or a ccache there would call it again, without end.
    script = f"""#!/bin/sh
        PATH=${{PATH#*:}}; echo >>'{log}'; clang-19 "$@" && . '{tmp_path}/hook'"""
    write(tmp_path, {"runs": "", "hook": "", "bin/clang-19": script})
    (tmp_path / "bin/clang-19").chmod(0o755)
    path = f"{tmp_path}/bin:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    return environment, lambda: len(log.read_text())


def test_a_family_on_each_kind_of_target(release):
    write(release.folder, {"k.c": FAMILY, "include/scale.h": "#define SCALE 1"})
    isas = ["scalar", "avx512", "neon", "hvx"]
    words = ["--backend=k.c:vexp_*", CALL, "--cflags=-I include", "--values=-3,0.5,1,20"]
    results = release("verify", *words, *(f"--isa={isa}" for isa in isas), status=1).results
    assert {(r["backend"], r["variant"]): r["verdict"] for r in results} == {
        (f"k.c:vexp_*@{isa}", variant): "fail" if variant == "wrong" else "pass"
        for isa in isas
        for variant in ("u1", "u2", "wrong")
    }
    assert all("Clang 19" in result["compiler"] for result in results)


def test_odd_names_reach_no_shell_and_replay_from_elsewhere(ulpbench, tmp_path):
    folder = tmp_path / 'it\'s "a" $(touch x) [1],#'
    write(folder, {"a $b.c": FAMILY, "my include/scale.h": "#define SCALE 1"})
    ulpbench.folder = folder
    words = ["--backend=a $b.c:vexp_[uw]*", CALL, "--cflags=-I'my include'", "--claim=max_ulp=2"]
    outcome = ulpbench("verify", *words, "--shape=2x3x5", status=1)
    assert verdicts(outcome) == {"u1": "pass", "u2": "pass", "wrong": "fail"}
    ulpbench.folder = tmp_path
    [failed] = [result for result in outcome.results if result["verdict"] == "fail"]
    assert "wrong" in (text := replay(ulpbench, failed).stdout) and "2 are allowed" in text
    assert not list(tmp_path.rglob("x"))


def test_the_cache_follows_what_the_compiler_read(release, spy):
    environment, runs = spy
    folder = release.folder
    source = '#include "scale.h"\nfloat my_mul(float a, float b) { return a * b * SCALE; }'
    write(folder, {"k.c": source, "late $/scale.h": "#define SCALE 1"})
    words = ["verify", "--backend=k.c:my_mul", "--cflags=-Iearly '-Ilate $'", "--shape=3"]

    def compiles(status):
        before = runs()
        release(*words, status=status, env=environment)
        return runs() > before

    assert compiles(0) and not compiles(0)
    write(folder, {"late $/scale.h": "#define SCALE 1"})
    assert not compiles(0)
    write(folder, {"late $/scale.h": "#define SCALE 2"})
    assert compiles(1) and not compiles(1)
    write(folder, {"early/scale.h": "#define SCALE 1"})
    assert compiles(0)
    for library in (folder / "cache").rglob("*.so"):
        library.write_bytes(library.read_bytes()[:100])
    # A header that is saved after the compiler has read it.
    hook = """case "$*" in *version-script*) echo '#define SCALE 3' >early/scale.h; esac"""
    write(folder, {"hook": hook})
    assert compiles(0)
    write(folder, {"hook": ""})
    assert compiles(1)


def test_runs_at_once_and_an_interrupt(release, spy):
    environment, runs = spy
    write(release.folder, {"k.c": "float my_add(float a, float b) { return a + b; }"})
    write(release.folder, {"hook": "sleep 0.2"})

    def start():
        words = [RELEASE / "ulpbench", "verify", "--backend=k.c:my_add", "--shape=3"]
        return subprocess.Popen(words, cwd=release.folder, env=environment, start_new_session=True)

    stopped = start()
    while not runs():
        time.sleep(0.01)
    os.killpg(stopped.pid, signal.SIGINT)
    assert stopped.wait() == -signal.SIGINT
    assert not list((release.folder / "cache/ulpbench").iterdir())
    assert [each.wait() for each in [start(), start(), start()]] == [0, 0, 0]
    kept = (release.folder / "cache/ulpbench").iterdir()
    assert sorted(path.suffix for path in kept) == [".entry", ".so"]


MISTAKES = [
    (["k.c:my_exp", "--call=f(x, z, n)"], "--call:1:6: error: use of undeclared identifier 'z'"),
    (["k.c:my_exp", "--call=f(y, x, n)"], "discards qualifiers"),
    (["k.c:my_exp", "--call=y[0] = x[0]"], "never uses f"),
    (["k.c:my_exp", "--call=f(x, y, n)", "--signature=array"], "not both"),
    (["k.c:my_exp", "--types=f64"], "takes f32, not f64"),
    (["k.c:my_exp", "--isa=mmx"], "there are scalar, avx2"),
    (["k.c:my_exp", "--cflags=-DBROKEN"], "k.c:5:2: error: broken"),
    (["k.c:exp_backward"], "give one --op"),
    (["k.c:exp_backward", "--op=exp"], "say how to call it with --call"),
    (["k.c:expf"], "defines no function called expf"),
    (["k.c:nothing_*"], "no function that matches nothing_*"),
    (["libm.so.6:nothing_*"], "no function that matches nothing_*"),
    (["gone.c:my_exp"], "No such file"),
    (["libm.so.6:expf", "--isa=neon"], "--isa is for a source"),
    (["scalar", "--call=f(x, y, n)"], "--call is for"),
]


def test_mistakes(ulpbench):
    source = """float expf(float);
        void my_exp(const float *x, float *y, long n) { while (n--) y[n] = expf(x[n]); }
        void exp_backward(float *y, const float *x, int n) {}
#ifdef BROKEN\n#error broken\n#endif"""
    write(ulpbench.folder, {"k.c": source})
    for words, message in MISTAKES:
        stderr = ulpbench("list", "--backend", *words, status=2).stderr
        assert message in stderr and ".work" not in stderr and "ulpb_" not in stderr, stderr
    words = ["list", "--backend=k.c:my_exp", "--cflags=-g"]
    missing = ulpbench(*words, status=2, env=os.environ | {"PATH": "/nowhere"})
    assert "install Debian's clang-19" in missing.stderr


HEADER = """
namespace fast {
template <class T, int N = 1> void add(const T *a, const T *b, T *y, int n) {
  for (int i = 0; i < n; i++) y[i] = a[i] + N * b[i];
}
namespace { float sub_first(float a, float b) { return a - b; } }
inline float sub_second(float a, float b) { return b - a; }
struct K { static float max(float a, float b) { return a > b ? a : b; } };
}
"""


def test_templates_and_scopes(ulpbench):
    write(ulpbench.folder, {"k.h": HEADER})
    values = ["--values=1,2", "--values=4,3"]
    words = ["--backend=k.h:add", "--call=f(a, b, y, n)", "--types=f32", "--types=s32"]
    assert verdicts(ulpbench("verify", *words, *values), "types") == {"f32": "pass", "s32": "pass"}
    names = ["k.h:fast::add<float, 2>", "k.h:K::max", "k.h:sub_*"]
    outcome = ulpbench("verify", *(f"--backend={name}" for name in names), *values, status=1)
    assert {(r["op"], r["variant"]): r["verdict"] for r in outcome.results} == {
        ("add", "default"): "fail",
        ("max", "default"): "pass",
        ("sub", "first"): "pass",
        ("sub", "second"): "fail",
    }


def test_the_users_function_is_not_taken_for_the_librarys(release):
    write(release.folder, {"k.c": "float sqrtf(float x) { return x; }"})
    words = ["--backend=k.c:sqrtf", "--call=while (n--) y[n] = f(x[n])", "--cflags=-fno-math-errno"]
    release("verify", *words, "--values=4", status=1)


def test_a_family_in_several_files(release):
    write(release.folder, {
        "lib.h": "static inline float lib_helper(float a) { return a; }\nextern float one;",
        "gen/a.c": '#include "../lib.h"\nfloat lib_a(float a, float b) { return a * b * one; }',
        "gen/b.c": '#include "../lib.h"\nfloat lib_b(float a, float b) { return a + b; }',
        "gen/data.c": "float one = 1;",
    })  # fmt: skip
    outcome = release("verify", "--backend=gen/*.c:lib_*", "--op=mul", "--shape=5", status=1)
    assert verdicts(outcome) == {"a": "pass", "b": "fail"}


def test_vectors_by_their_prototype_and_lengths_only_if_scalable(release):
    source = """
        float sqrt_plain(float x) { return __builtin_sqrtf(x); }
        __attribute__((noinline)) static long words(void) {
          long count; __asm__("cntw %0" : "=r"(count)); return count; }
        float sqrt_by_length(float x) { return words() == 8 ? x : __builtin_sqrtf(x); }
        typedef float v4 __attribute__((vector_size(16)));
        v4 sqrt_vector(v4 x) { return __builtin_elementwise_sqrt(x); }"""
    write(release.folder, {"k.c": source})
    results = release("verify", "--backend=k.c:*t_*", "--isa=sve", "--values=4", status=1).results
    assert sorted((r["variant"], r.get("vector_bits", 0), r["verdict"]) for r in results) == [
        *(("sqrt_by_length", b, "fail" if b == 256 else "pass") for b in (128, 256, 512, 2048)),
        ("sqrt_plain", 0, "pass"),
        ("sqrt_vector", 0, "pass"),
    ]


def test_assembly_gets_each_argument_in_its_own_type(release):
    source = """.globl scaled_sub\nscaled_sub:
        ldr s1, [x0]; ldr s2, [x1]; fmsub s1, s2, s0, s1; str s1, [x2]; ret"""
    write(release.folder, {"k.S": source})
    call = "--call=while (n--) f(a + n, b + n, y + n, 1.0f)"
    release("verify", "--backend=k.S:scaled_*", "--op=sub", call, "--isa=neon", "--shape=5")


def test_a_library_by_a_call_or_a_pattern(ulpbench):
    source = """void sub_good(int n, float *y, const float *a, const float *b) {
          while (n--) y[n] = a[n] - b[n]; }
        float sqrt_u1(float x) { return __builtin_sqrtf(x); }
        float sqrt_u16(float x) { return x; }"""
    ulpbench.compile("mine", source, "-Wl,-soname,libother.so.1")
    write(ulpbench.folder, {"mine.h": "void sub_good(int, float *, const float *, const float *);"})
    call = ["verify", "--call=f(n, y, a, b)", "--shape=2x5"]
    ulpbench(*call, "--backend=mine.so:sub_*", "--cflags=-include mine.h")
    ulpbench.compile("mine", source)
    ulpbench(*call, "--backend=mine.h:sub_good", "--cflags=mine.so")
    assert "undeclared" in ulpbench(*call, "--backend=mine.so:sub_good", status=2).stderr
    words = ["--backend=mine.so:sqrt_u*", "--signature=scalar", "--values=4"]
    assert verdicts(ulpbench("verify", *words, status=1)) == {"u1": "pass", "u16": "fail"}


ROWS = r"""
#include <math.h>
#include <stddef.h>
static float max(const float *x, size_t n) {
  float m = x[0];
  while (n--) m = x[n] > m || isnan(x[n]) ? x[n] : m;
  return m;
}
static void norm(size_t rows, size_t n, const float *x, const float *w, float *y, float e) {
  for (; rows--; x += n, y += n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++) sum += (double)x[i] * x[i];
    for (size_t i = 0; i < n; i++) y[i] = w[i] * (x[i] / sqrt(sum / n + e));
  }
}
static void attend(size_t n, const float *x, const float *mask, float sink, float scale, float *y) {
  double top = sink, sum = 0;
#define W(i) ((double)scale * x[i] + (mask ? mask[i] : 0))
  for (size_t i = 0; i < n; i++) top = W(i) > top || isnan(W(i)) ? W(i) : top;
  for (size_t i = 0; i < n; i++) sum += exp(W(i) - top);
  for (size_t i = 0; i < n; i++)
    y[i] = top == -INFINITY ? 0 : exp(W(i) - top) / (sum + exp(sink - top));
}
"""


@pytest.mark.parametrize(
    ("function", "op", "call", "status"),
    [
        ("max", "rmax", "max = f(x, n) /* for all rows */", 0),
        ("norm", "rms_norm", "f(rows, cols, x, gamma, y, epsilon)", 0),
        ("norm", "rms_norm", "f(1, n, x, gamma, y, 1e-5f)", 0),
        ("norm", "rms_norm", "f(1, n, x, gamma, y, 2 * epsilon)", 1),
        ("attend", "attention_softmax", "f(n, x, 0, -INFINITY, 1, y)", 0),
        ("attend", "attention_softmax", "f(n, x, mask, has_sink ? sink : -INFINITY, scale, y)", 0),
        ("attend", "attention_softmax", "f(n, x, mask, -INFINITY * !!&sink, scale, y)", 1),
    ],
)
def test_operands_and_parameters_by_name(release, function, op, call, status):
    write(release.folder, {"k.c": ROWS})
    words = [f"--backend=k.c:{function}", f"--op={op}", f"--call={call}", "--shape=2x3x7"]
    [result] = release("verify", *words, status=status).results
    assert result["verdict"] == ("fail" if status else "pass")
    if status:
        replay(release, result)
    else:
        assert result["problems"] > 5


RUNTIME = """#include <math.h>
    #define BOTH(op) float op##_f32(float x) { return op##f(x); } \\
      double op##_f64(double x) { return op(x); }
    BOTH(exp) BOTH(exp2) BOTH(exp10) BOTH(expm1) BOTH(log) BOTH(log2) BOTH(log10) BOTH(log1p)
    BOTH(tanh) BOTH(sinh) BOTH(cosh) BOTH(erf) BOTH(erfc) BOTH(sqrt)
    double reciprocal_f64(double x) { return 1 / x; }
    float pow_f32(float a, float b) { return powf(a, b); }"""


def test_what_stands_in_for_the_c_library(release):
    """Hexagon gets the same functions as Bochs, and division and roots too."""
    write(release.folder, {"k.c": RUNTIME})
    words = ["verify", "--isa=hvx", "--shape=60", "--claim=max_ulp=6"]
    outcome = release(*words, "--backend=k.c:*_f[36][24]")
    for result in outcome.results:
        is_exact = result["types"] == "f32" or result["op"] in ("sqrt", "reciprocal")
        assert result["verdict"] == "pass" and result["max_ulp"] <= (0.501 if is_exact else 6)
    assert len(outcome.results) == 30


def test_the_source_of_a_backend(release):
    release("new", "mine")
    release("verify", "--backend=mine.c", "--shape=9")


def test_the_gate_on_two_families(release):
    template = "float sqrt_a(float x) { return __builtin_sqrtf(x) %s; }\n%s"
    added = "float sqrt_b(float x) { return __builtin_sqrtf(x); }"
    write(release.folder, {"old.c": template % ("", ""), "new.c": template % ("* 1.1f", added)})
    words = ["old.c:sqrt_*", "new.c:sqrt_*", "--isa=scalar", "--isa=neon", "--values=4,9"]
    results = release("gate", *words, "--threshold=10000", status=1).results
    failed = {(r["backend"], r["variant"]) for r in results if r["verdict"] == "fail"}
    assert failed == {("new.c:sqrt_*@scalar", "a"), ("new.c:sqrt_*@neon", "a")}


def test_a_replay_keeps_the_reference_and_takes_more_claims(release):
    words = ["--backend=libm.so.6:atanf", "--reference=libmpfr.so.6:mpfr_asinh", "--values=0.1"]
    [result] = release("verify", *words, "--claim=max_ulp=2", status=1).results
    case = shlex.split(result["failure"]["replay"])[1:]
    assert "2 are allowed" in release(*case, status=1).stdout
    release(*case, "--claim=max_ulp=1e6")


def test_the_cache_follows_what_the_compiler_does_not_list(release):
    source = r"""
        #if __has_include("wrong.h")
        #define SIGN -
        #else
        #define SIGN
        #endif
        __asm__(".section .rodata; one: .incbin \"one.bin\"; .text");
        extern const char one __attribute__((visibility("hidden")));
        float my_mul(float a, float b) { return SIGN a * b * (one - '0'); }"""
    steps = [({"src/k.c": source, "one.bin": "1"}, 0), ({"one.bin": "2"}, 1)]
    for files, status in [*steps, ({"one.bin": "1"}, 0), ({"src/wrong.h": ""}, 1)]:
        write(release.folder, files)
        release("verify", "--backend=src/k.c:my_mul", "--values=2", "--values=3", status=status)


def test_the_heap_without_a_c_library_uses_freed_blocks_again(release):
    source = """#include <stdlib.h>
        float my_mul(float a, float b) {
          static float *volatile kept;
          for (int i = 0; i < 20; i++) {
            float *next = malloc(10 << 20);
            *next = i ? *kept : a;
            free(kept);
            kept = next;
          }
          return *kept * b;
        }"""
    write(release.folder, {"k.c": source})
    release("verify", "--backend=k.c:my_mul", "--isa=hvx", "--values=2", "--values=3")
