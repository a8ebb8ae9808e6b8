"""Auditing what others wrote: bare functions, outputs in files, replay, and a new backend."""

import platform
import subprocess

import numpy as np
import pytest

HONEST = r"""
#include <math.h>
#include <stddef.h>

static float maximum(const float *x, size_t n) {
  float m = -INFINITY;
  for (size_t i = 0; i < n; i++) m = x[i] > m ? x[i] : m;
  return m;
}
static float base_two(float x) { return exp2f(x * 1.442695041f); }

/* Each gives the row's maximum in *m, and returns the sum. */
static float three_pass(const float *x, size_t n, float *m) {
  float s = 0;
  *m = maximum(x, n);
  for (size_t i = 0; i < n; i++) s += expf(x[i] - *m);
  return s;
}
static float reversed(const float *x, size_t n, float *m) {
  float s = 0;
  *m = maximum(x, n);
  while (n--) s += expf(x[n] - *m);
  return s;
}
static float by_exp2f(const float *x, size_t n, float *m) {
  float s = 0;
  *m = maximum(x, n);
  for (size_t i = 0; i < n; i++) s += base_two(x[i] - *m);
  return s;
}
static float in_steps(const float *x, size_t n, float *m, size_t step) {
  float s = 0;
  *m = -INFINITY;
  for (size_t at = 0; at < n; at += step) {
    size_t count = n - at < step ? n - at : step;
    float next = fmaxf(*m, maximum(x + at, count)), shift = next == -INFINITY ? 0 : next;
    s *= expf(*m - shift);
    for (size_t i = 0; i < count; i++) s += expf(x[at + i] - shift);
    *m = next;
  }
  return s;
}
static float online(const float *x, size_t n, float *m) { return in_steps(x, n, m, 1); }
static float blocks(const float *x, size_t n, float *m) { return in_steps(x, n, m, 16); }

#define KERNEL(name, type, prepare, value) \
  void name(const float *x, float *y, size_t rows, size_t n) { \
    for (; rows--; x += n, y += n) { \
      float m; type s = 0; prepare; \
      for (size_t i = 0; i < n; i++) y[i] = value; } }
#define BOTH(sum, power) \
  KERNEL(softmax_##sum, float, s = sum(x, n, &m), power(x[i] - m) / s) \
  KERNEL(log_softmax_##sum, float, s = logf(sum(x, n, &m)), x[i] - m - s)
BOTH(three_pass, expf) BOTH(reversed, expf) BOTH(online, expf) BOTH(blocks, expf)
BOTH(by_exp2f, base_two)
KERNEL(softmax_reciprocal, float, s = 1 / three_pass(x, n, &m), expf(x[i] - m) * s)
#define SUM m = maximum(x, n); for (size_t i = 0; i < n; i++) s += exp((double)x[i] - m)
KERNEL(softmax_in_double, double, SUM, exp((double)x[i] - m) / s)
KERNEL(log_softmax_in_double, double, SUM; s = log(s), (double)x[i] - m - s)

void xnn_mine(size_t bytes, const float *x, const float *max, float *y, float *sum, const void *p) {
  *sum = 0;
  for (size_t i = 0; i < bytes / 4; i++) {
    y[i] = x[i] - *max < -0x1.5d589ep6f ? 0 : expf(x[i] - *max);
    *sum += y[i];
  }
}
"""
SUMS = ["three_pass", "reversed", "online", "blocks", "by_exp2f", "in_double"]
NORMALISERS = [f"{op}_{way}" for op in ("softmax", "log_softmax") for way in SUMS]

# When an otherwise honest softmax leaves element i of row r out of the maximum, or of the sum.
SUBTLE_FAULTS = {
    "maximum_at_one_length": ("n == 300 && i == 299", "0"),
    "maximum_in_long_tails": ("n > 2048 && i >= n / 16 * 16", "0"),
    "sum_at_one_length": ("0", "n == 777 && i == 776"),
    "sum_at_a_far_block": ("0", "i == 65536"),
    "sum_in_a_late_row": ("0", "r == 65536 && i == 0"),
    "sum_of_small_terms": ("0", "x[i] - m < -15"),
    "sum_if_only_y_is_misaligned": ("0", "(size_t)x % 64 == 0 && (size_t)y % 64 == 4 && !i"),
}
SKIPPING_SOFTMAX = """
void softmax_%s(const float *x, float *y, size_t rows, size_t n) {
  for (size_t r = 0; r < rows; r++, x += n, y += n) {
    float m = -INFINITY, s = 0;
    for (size_t i = 0; i < n; i++) if (!(%s) && x[i] > m) m = x[i];
    for (size_t i = 0; i < n; i++) if (y[i] = expf(x[i] - m), !(%s)) s += y[i];
    for (size_t i = 0; i < n; i++) y[i] /= s;
  }
}"""
HEADERS = "#include <math.h>\n#include <stddef.h>\n"
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="of glibc on x86-64")


def functions(library, names):
    return [f"--backend={library}:{name}" for name in names]


def softmax(x, axis=-1):
    terms = np.exp(x.astype("f8") - x.max(axis, keepdims=True))
    return terms / terms.sum(axis, keepdims=True)


def test_honest_kernels_pass_with_notes(release):
    names = [*NORMALISERS, "softmax_reciprocal", "xnn_mine"]
    results = release(
        "verify", "--quick", *functions(release.compile("honest", HONEST), names)
    ).results
    assert [r["verdict"] for r in results] == ["pass"] * len(names)
    notes = {r["backend"].split(":")[1]: "\n".join(r["notes"]) for r in results}
    for words in ("running sum", "NaN on a row of only -inf", "row with +inf"):
        assert words in notes["softmax_three_pass"]
    assert "flushes subnormal" not in notes["softmax_three_pass"]
    assert "log(1 + tiny)" in notes["log_softmax_three_pass"]
    assert "loses" not in notes["softmax_in_double"]


def test_max_ulp_replaces_the_textbook_budget(ulpbench):
    library = ulpbench.compile("honest", HONEST)
    selection = [*functions(library, ["softmax_three_pass", "softmax_in_double"]), "--shape=4x300"]
    plain, precise = ulpbench("verify", *selection, "--max-ulp=1", status=1).results
    assert (plain["verdict"], precise["verdict"]) == ("fail", "pass")
    assert "max_ulp=1," in plain["failure"]["replay"]


def test_subtle_faults_are_found(release):
    source = "".join(SKIPPING_SOFTMAX % (name, *skips) for name, skips in SUBTLE_FAULTS.items())
    library = release.compile("subtle", HEADERS + source)
    names = [f"softmax_{name}" for name in SUBTLE_FAULTS]
    results = release("verify", *functions(library, names), status=1).results
    assert [r["verdict"] for r in results] == ["fail"] * len(names)


@pytest.mark.parametrize(
    ("function", "types"),
    [
        ("libm.so.6:expf", "f32"),
        ("libm.so.6:exp", "f64"),
        pytest.param("libmvec.so.1:_ZGVbN4v_expf", "f32", marks=x86_only),
        pytest.param("libmvec.so.1:_ZGVdN8v_expf", "f32", marks=x86_only),
        pytest.param("libmvec.so.1:_ZGVdN4v_exp", "f64", marks=x86_only),
    ],
)
def test_libraries_by_loader_name(ulpbench, function, types):
    [result] = ulpbench("verify", "--backend", function, "--shape=3x1001").results
    assert (result["op"], result["types"], result["verdict"]) == ("exp", types, "pass")
    assert 0.4 < result["max_ulp"] < 4


@x86_only
@pytest.mark.parametrize(
    ("function", "worst_input", "error"),
    [
        ("libm.so.6:expf", "-0x1.ce651ep-8", pytest.approx(0.501637, abs=1e-6)),
        ("libmvec.so.1:_ZGVdN8v_expf", "-0x1.0fb666p+4", pytest.approx(2.637, abs=1e-3)),
    ],
)
def test_known_worst_cases_of_glibc(release, function, worst_input, error):
    """The 32nd of the exhaustive sweep that holds the worst input."""
    chunk = int(np.float32(float.fromhex(worst_input)).view("u4")) >> 15
    selection = ["--backend", function, "--exhaustive", f"--shard={chunk % 32 + 1}/32"]
    [result] = release("verify", *selection).results
    assert (result["worst"]["input"], result["max_ulp"]) == (worst_input, error)


def test_sweep_finds_one_wrong_input(release):
    source = "float my_exp(float x) { return expf(x) * (x == 0x1.234568p+1f ? 1.000001f : 1); }"
    library = release.compile("once", HEADERS + source)
    wrong = np.float32(float.fromhex("0x1.234568p+1"))
    shard = f"--shard={(int(wrong.view('u4')) >> 15) % 256 + 1}/256"
    selection = [f"--backend={library}:my_exp", "--signature=scalar", "--exhaustive", shard]
    [result] = release("verify", *selection, status=1).results
    assert [np.float32(value) for value in result["failure"]["values"]] == [wrong]


def test_bare_function_in_every_command(ulpbench):
    backend = f"--backend={ulpbench.compile('honest', HONEST)}:softmax_in_double"
    assert ulpbench("list", backend).results[0]["op"] == "softmax"
    assert ulpbench("bench", backend, "--shape=4x100").results[0]["ns_per_element"] > 0
    x = np.random.default_rng(0).normal(size=(2, 3, 50)).astype("f4")
    np.testing.assert_allclose(ulpbench.compute(backend, inputs=[x]), softmax(x), rtol=1e-7)


def test_bare_function_of_another_architecture(release):
    library = release.compile("arm", HONEST, compiler="aarch64-linux-gnu-gcc")
    selection = [f"--backend={library}:softmax_online", "--emulate", "--shape=3x70"]
    results = release("verify", *selection).results
    assert {(r["verdict"], r["execution"]) for r in results} == {("pass", "emulated")}


def test_scalable_vector_function(release):
    source = """#include <arm_sve.h>
        svfloat32_t _ZGVsMxv_expf(svfloat32_t x, svbool_t active) {
          float lanes[64];
          svst1(active, lanes, x);
          for (size_t i = 0; i < svcntw(); i++) lanes[i] = expf(lanes[i]);
          return svld1(active, lanes);
        }"""
    library = release.compile(
        "sve", HEADERS + source, "-march=armv8.2-a+sve", compiler="aarch64-linux-gnu-gcc"
    )
    results = release("verify", f"--backend={library}:_ZGVsMxv_expf", "--shape=3x70").results
    assert {r["vector_bits"] for r in results if r["verdict"] == "pass"} == {128, 256, 512, 2048}


def test_declared_overread_is_allowed(ulpbench):
    source = """void my_exp(const volatile float *x, float *y, size_t n) {
        for (size_t i = 0; i < n; i++) y[i] = expf(x[i]);
        (void)x[n + 1]; }"""
    backend = f"--backend={ulpbench.compile('over', HEADERS + source)}:my_exp"
    [result] = ulpbench("verify", backend, "--shape=9", "--overread=4", status=1).results
    assert result["failure"]["kind"] == "out_of_bounds"
    ulpbench("verify", backend, "--shape=9", "--overread=8")


def test_a_table_replays_without_the_options_of_a_bare_function(ulpbench):
    backends = ["--backend=libm.so.6:expf", "--backend=scalar", "--op=exp", "--variant=default"]
    options = ["--signature=scalar", "--overread=4", "--values=1", "--max-ulp=0"]
    results = ulpbench("verify", *backends, *options, status=1).results
    assert len(results) == 2
    for result in results:
        ulpbench("replay", result["failure"]["replay"].split()[-1], status=1)


def test_slowdown_on_masked_inputs_is_marked(release):
    """On instruction counts, which are exact."""
    source = """void my_exp(const float *x, float *y, size_t n) {
        for (size_t i = 0; i < n; i++) {
          for (volatile int wait = isinf(x[i]) ? 100 : 0; wait; wait--) {}
          y[i] = expf(x[i]);
        } }"""
    library = release.compile("slow", HEADERS + source, compiler="aarch64-linux-gnu-gcc")
    selection = [f"--backend={library}:my_exp", "--emulate", "--suite=lengths", "--shape=8x128"]
    notes = {r["input"]: r.get("notes") for r in release("bench", *selection).results}
    assert "slower on masked inputs" in notes["masked"][0]
    assert not notes["normal"] and not notes["subnormal"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--backend=libm.so.6:no_such_exp"], "does not export no_such_exp"),
        (["--backend=libnothing.so.1:expf"], "libnothing.so.1"),
        (["--backend=libm.so.6:tgammaf"], "give one --op"),
        (["--backend=libm.so.6:"], "LIBRARY:NAME"),
        (["--backend=libm.so.6:expf", "--signature=fortran"], "unknown signature"),
        (["--backend=libm.so.6:expf", "--signature=vector"], "no vector width"),
        (["--backend=libm.so.6:expf", "--op=softmax"], "not for softmax"),
        (["--backend=scalar", "--signature=array"], "is for a bare function"),
    ],
)
def test_wrong_bare_functions_are_refused(ulpbench, arguments, words):
    assert words in ulpbench.refuses("verify", *arguments)


def judge(ulpbench, x, y, *arguments, status=0):
    files = ["--input", ulpbench.save("x.npy", x), "--output", ulpbench.save("y.npy", y)]
    return ulpbench("judge", "--op=softmax", *files, *arguments, status=status)


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("axis", [0, -1])
def test_judge_passes_right_outputs(ulpbench, dtype, axis):
    x = np.random.default_rng(1).normal(0, 4, (7, 33)).astype(dtype)
    y = softmax(x, axis).astype(dtype)
    [result] = judge(ulpbench, x, y, f"--axis={axis}", "--max-ulp=0.501").results
    assert 0.4 < result["max_ulp"] <= 0.5


@pytest.mark.parametrize(("factor", "kind"), [(1.0001, "accuracy"), (np.nan, "special_value")])
def test_judge_finds_one_wrong_element(ulpbench, factor, kind):
    x = np.random.default_rng(2).normal(size=(5, 4, 40)).astype("f4")
    y = softmax(x).astype("f4")
    y[3, 1, 17] *= factor
    [result] = judge(ulpbench, x, y, status=1).results
    assert (result["failure"]["kind"], result["failure"]["element"]) == (kind, "y[3, 1, 17]")


@pytest.mark.parametrize(("steps", "status"), [(1, 0), (6, 1)])
def test_a_gradient_that_cancels_in_double_need_not_be_zero(release, steps, status):
    """The first is -1e-70, and its terms are subnormal."""
    tensors = {"y": [1, 1e-30], "dy": [1e-40, 1e-40], "dx": [-steps * 2.0**-149, 0]}
    y, dy, dx = (release.save(f"{name}.npy", np.float32(v)) for name, v in tensors.items())
    files = [f"--input={y}", f"--input={dy}", f"--output={dx}"]
    outcome = release("judge", "--op=softmax_backward", "--max-ulp=4", *files, status=status)
    assert outcome.results[0]["mean_ulp"] == pytest.approx(steps / 2)


def test_judge_wants_one_convention_for_masked_rows(ulpbench):
    x = np.full((2, 3), -np.inf, "f4")
    right = np.array([[0.5, 0.5, 0]], "f4")
    x = np.vstack([x, np.array([[1, 1, -np.inf]], "f4")])
    y = np.vstack([np.zeros((2, 3), "f4"), right])
    assert "gives 0 on a row of only -inf" in judge(ulpbench, x, y).results[0]["notes"]
    y[1] = np.nan
    assert judge(ulpbench, x, y, status=1).results[0]["failure"]["kind"] == "inconsistent"


def test_judge_refuses_outputs_that_do_not_fit(ulpbench):
    x = np.zeros((2, 3), "f4")
    assert "has the shape 3x2" in judge(ulpbench, x, x.T, status=2).stderr
    assert "which is no f32" in judge(ulpbench, x, softmax(x), "--types=f32", status=2).stderr


@pytest.mark.parametrize(
    ("ending", "key"),
    [
        ("", "shape"),
        (",shape=2,axis=1", "axis"),
        (",shape=2,values=1:x", "values"),
        (",shape=2,colour=red", "colour"),
        (",shape=2,pattern=none", "pattern"),
    ],
)
def test_replay_refuses_a_damaged_case(ulpbench, ending, key):
    case = "op=softmax,types=f32,backend=scalar,variant=default" + ending
    assert f"'{key}'" in ulpbench.refuses("replay", case)


def test_new_backend_builds_and_passes_by_its_printed_commands(release):
    commands = release("new", "my backend").stdout.splitlines()[1:]
    done = subprocess.run(
        ["bash", "-ec", "\n".join(commands)], cwd=release.folder, capture_output=True, text=True
    )
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stderr
    assert "exists already" in release.refuses("new", "my backend")
