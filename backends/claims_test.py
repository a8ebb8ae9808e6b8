"""Our kernels keep their claims, on every target and with either compiler."""

import numpy as np
import pytest
from testing import BACKENDS, FLOAT_BACKENDS, TENSORS, Ulpbench


def each(option, values):
    return [f"--{option}={value}" for value in sorted(values)]


def native_backends(ulpbench):
    rows = ulpbench("list", "--op=exp", "--types=f32").results
    return {row["backend"] for row in rows if row["execution"] == "native"}


def test_generated_inputs(release):
    """These also put rows of every length, and lone elements, against guard pages.

    Backends in one run share the inputs and their references."""
    backends = native_backends(release)
    assert_claims_hold(backends, release("verify", *each("backend", backends)).results)


@pytest.mark.parametrize(
    ("names", "sample"),
    [({"avx2", "neon", "hvx"}, 1), ({"avx512", "sve"}, 8)],  # rvv has rvv/rvv_test.py
    ids=["quick_to_emulate", "slow_to_emulate"],
)
def test_generated_inputs_under_emulators(release, names, sample):
    """Where the others get a sample of the problems, the main kernels still get all."""
    backends = names - native_backends(release)
    verify = ["verify", *each("backend", backends)]
    results = release(*verify, f"--sample={sample}").results
    if sample > 1:
        main = each("op", ["exp", "softmax", "log_softmax"])
        results += release(*verify, *main, "--types=f32", "--variant=default").results
    assert_claims_hold(backends, results)


def assert_claims_hold(backends, results):
    for backend in backends:
        assert_backend_keeps_claims(backend, [r for r in results if r["backend"] == backend])


def assert_backend_keeps_claims(backend, results):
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
    results = gcc("verify", "--sample=8", "--variant=default", "--variant=accurate").results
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
