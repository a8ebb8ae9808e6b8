"""Our kernels keep their claims, on every target and with either compiler."""

import numpy as np
import pytest
from testing import BACKENDS, FLOAT_BACKENDS, TENSORS, Ulpbench

# These take exp's way through every layout, so where that is slow only their formulas are tried.
LIKE_EXP = {"log", "tanh", "sigmoid", "silu", "gelu", "gelu_tanh"}


def options_for(**names):
    return [f"--{option}={name}" for option, values in names.items() for name in values]


def verify_all(ulpbench, on_two_shapes, *options, **names):
    """Some operations get every kind of input on two shapes, and the others all the problems.

    `names` has a list for `backend` or `variant`. A name that selects nothing is an error, so each
    run is given only those that its operations have."""
    rows = ulpbench("list", *options_for(**names)).results
    results = []
    for is_brief, shapes in ((False, []), (True, ["3x37", "2x300"])):
        own = [row for row in rows if (row["op"] in on_two_shapes) == is_brief]
        if own:
            selection = {key: sorted({row[key] for row in own}) for key in ("op", *names)}
            results += ulpbench("verify", *options, *options_for(**selection, shape=shapes)).results
    return results


def native_backends(ulpbench):
    rows = ulpbench("list", "--op=exp", "--types=f32").results
    return {row["backend"] for row in rows if row["execution"] == "native"}


@pytest.mark.parametrize("execution", ["native", "emulated"])
def test_generated_inputs(release, execution):
    """These also put rows of every length, and lone elements, against guard pages.

    Backends in one run share the inputs and their references."""
    native = native_backends(release)
    backends = native if execution == "native" else {"avx2", "neon", "hvx"} - native
    results = verify_all(release, set() if execution == "native" else LIKE_EXP, backend=backends)
    for backend in backends:
        assert_claims_hold(backend, [r for r in results if r["backend"] == backend])


def test_generated_inputs_where_emulation_is_slow(release):
    """Every kernel gets a sample of the problems, and the main ones get all. See also rvv/."""
    backends = {"avx512", "sve"} - native_backends(release)
    main = ["--op=exp", "--op=softmax", "--op=log_softmax", "--types=f32", "--variant=default"]
    results = release("verify", *options_for(backend=backends), *main).results
    results += verify_all(release, LIKE_EXP, "--sample=5", backend=backends)
    for backend in backends:
        assert_claims_hold(backend, [r for r in results if r["backend"] == backend])


def assert_claims_hold(backend, results):
    passed = [r for r in results if r["verdict"] == "pass"]
    assert all(r["variant"].startswith("qfloat") for r in results if r not in passed)
    assert {r["types"] for r in passed if r["op"] == "greater"} >= {"u8", "s16:u8"}
    bounds = {("exp", "default"): 2, ("softmax", "default"): 6, ("log_softmax", "default"): 6}
    bounds |= {(op, "accurate"): 1 for op, _ in bounds if backend != "hvx"}
    for key, bound in bounds.items():
        errors = [
            r["max_ulp"] for r in passed if (r["op"], r["variant"], r["types"]) == (*key, "f32")
        ]
        assert errors and max(errors) <= bound
    if backend == "sve":
        assert {r["vector_bits"] for r in passed} >= {128, 256, 512, 2048}


def test_avx512_under_bochs(release):
    """If these kernels got their problems natively, it remains to show that Bochs runs each."""
    selection = [] if "avx512" in native_backends(release) else ["--types=f32", "--op=exp"]
    results = release(
        "verify", "--backend=avx512", "--emulate", "--shape=3x100", *selection
    ).results
    assert {(r["verdict"], r["execution"], r["target"]) for r in results} == {
        ("pass", "emulated", "bochs")
    }


def test_real_tensors(release):
    inputs = [f"--input={path}" for path in TENSORS]
    results = release("verify", "--op=softmax", "--op=log_softmax", "--types=f32", *inputs).results
    passed = {(r["backend"], r["input"]) for r in results if r["verdict"] == "pass"}
    assert passed == {(backend, path.name) for backend in BACKENDS for path in TENSORS}
    assert sum(path.stat().st_size for path in TENSORS) < 1e6


def test_every_input_of_the_default_exp(release):
    selection = ["--op=exp", "--types=f32", "--variant=default"]
    native = native_backends(release)
    backend = next(name for name in ("avx2", "neon", "scalar") if name in native)
    [result] = release("verify", "--backend", backend, *selection, "--exhaustive").results
    assert result["elements"] == 2**32
    assert 1 < result["max_ulp"] < 1.14


def test_gcc_build(release):
    gcc = Ulpbench(release.program.parent.parent / "gcc" / "ulpbench", release.folder)
    on_two_shapes = LIKE_EXP | {"attention_softmax", "logsumexp", "rms_norm", "layer_norm"}
    results = verify_all(gcc, on_two_shapes, "--sample=3", variant=["default", "accurate"])
    assert len([r for r in results if r["verdict"] == "pass"]) >= 16
    assert not any("Clang" in r.get("compiler", "") for r in results)


@pytest.mark.parametrize("backend", ["scalar", "avx2", "neon"])
def test_accumulators_change_the_sum(release, backend):
    release.save("x.npy", np.random.default_rng(1).normal(size=(50, 999)).astype("f4"))
    sums = set()
    for accumulators in (1, 2, 4):
        selection = ["--backend", backend, "--op=raddstoreexpminusmax"]
        files = ["--input=x.npy", "--output=y.npy", "--output=sum.npy"]
        release("run", *selection, f"--variant=p5_u4_acc{accumulators}", *files)
        sums.add(np.load(release.folder / "sum.npy").tobytes())
    assert len(sums) == 3


@pytest.mark.parametrize("threads", [2, 3])
def test_real_threads_stay_within_bounds_and_repeat(release, threads):
    ops = [f"--op={op}" for op in ("softmax", "log_softmax", "softmax_backward")]
    selection = [
        "--backend=scalar",
        *ops,
        "--types=f32",
        "--variant=default",
        f"--threads={threads}",
    ]
    results = release("verify", *selection, "--shape=1x20000", "--shape=40x500", "--jobs=1").results
    assert [(r["verdict"], r["threads"]) for r in results] == [("pass", threads)] * 6
    for op in ops:
        for shape in ((1, 20000), (40, 500)):
            x = np.random.default_rng(3).normal(0, 4, shape).astype("f4")
            one = ["--backend=scalar", op, "--variant=default", f"--threads={threads}"]
            inputs = [x, x[:, ::-1].copy()] if "backward" in op else [x]
            assert len({release.compute(*one, inputs=inputs).tobytes() for _ in range(2)}) == 1


def test_every_16_bit_input_of_exp(release):
    results = release("verify", "--op=exp", "--types=f16", "--types=bf16", "--exhaustive").results
    assert {(r["verdict"], r["elements"]) for r in results} == {("pass", 2**16)}
    assert len(results) == 2 * len(FLOAT_BACKENDS)
