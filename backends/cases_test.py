"""Inputs that broke real libraries, and our kernels' answers to them."""

import math

import numpy as np
import pytest
from testing import BACKENDS, TENSORS, Ulpbench

INF, NAN = math.inf, math.nan
LN2 = math.log(2)

CASES = {
    "log term beside a large maximum": ("log_softmax", [1e8, 1e8], -1, [-LN2, -LN2]),
    "log of one plus tiny": ("log_softmax", [0, -17], -1, [-4.1399375e-8, -17]),
    "leading mask": ("log_softmax", [-INF, 0], -1, [-INF, 0]),
    "nan beside a mask": ("softmax", [NAN, -INF], -1, [NAN, NAN]),
    "masked row of 127": ("softmax", [-INF] * 127, -1, [NAN] * 127),
    "masked row of 128": ("softmax", [-INF] * 128, -1, [NAN] * 128),
    "strided axis": ("log_softmax", [[0, 1]] * 17, 0, [[-math.log(17)] * 2] * 17),
    "columns far apart": ("log_softmax", [[0, 200] * 16] * 2, 0, [[-LN2] * 32] * 2),
    "small terms in a long sum": (
        "softmax",
        [0] + [-17] * 131071,
        -1,
        np.array([1] + [math.exp(-17)] * 131071) / (1 + 131071 * math.exp(-17)),
    ),
    "subnormal result": ("exp", [-90], -1, [8.194e-40]),
    "overflow": ("exp", [88.4, 100], -1, [math.exp(np.float32(88.4)), INF]),
}


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("case", CASES)
def test_case(release, backend, case):
    op, x, axis, expected = CASES[case]
    selection = ["--backend", backend, "--op", op, "--axis", axis, "--types=f32"]
    for variant, ulp in [("default", 6)] + ([] if backend == "hvx" else [("accurate", 1)]):
        got = release.compute(*selection, "--variant", variant, inputs=[np.float32(x)])
        np.testing.assert_allclose(got, expected, rtol=ulp * 2**-23, atol=2**-148)


@pytest.mark.parametrize("backend", BACKENDS)
def test_log_softmax_of_two_in_place(release, backend):
    """Among a shape's problems are flat rows, and rows in place."""
    results = release(
        "verify", "--backend", backend, "--op=log_softmax", "--types=f32", "--shape=1x2"
    ).results
    assert all(r["verdict"] == "pass" and r["claim"]["in_place"] for r in results)


@pytest.mark.parametrize("backend", BACKENDS)
def test_generated_inputs(release, backend):
    results = release("verify", "--backend", backend).results
    passed = [r for r in results if r["verdict"] == "pass"]
    assert all(r["variant"].startswith("qfloat") for r in results if r not in passed)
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
    results = release("verify", "--backend=avx512", "--emulate").results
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
    native = [
        r["backend"] for r in release("list", *selection).results if r["execution"] == "native"
    ]
    backend = next(name for name in ("avx2", "neon", "scalar") if name in native)
    [result] = release("verify", "--backend", backend, *selection, "--exhaustive").results
    assert result["elements"] == 2**32
    assert 1 < result["max_ulp"] < 1.14


def test_gcc_build(release):
    gcc = Ulpbench(release.program.parent.parent / "gcc" / "ulpbench", release.folder)
    results = gcc("verify", "--variant=default", "--variant=accurate").results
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


FLOAT_BACKENDS = BACKENDS[:-1]


def in_bf16(release, backend, op, x, *more):
    return release.compute(
        "--backend", backend, "--op", op, "--types=bf16", *more, inputs=[np.float32(x)]
    )


@pytest.mark.parametrize("backend", FLOAT_BACKENDS)
def test_bf16_cases(release, backend):
    far_apart = in_bf16(release, backend, "log_softmax", [[0, 200] * 16] * 2, "--axis=0")
    assert (far_apart == -177 / 256).all()  # ln 2 in 8 bits
    assert (in_bf16(release, backend, "softmax", [3] * 512) == 1 / 512).all()


@pytest.mark.parametrize("backend", FLOAT_BACKENDS)
def test_one_bf16_scalar_at_the_end_of_a_page(release, backend):
    """The harness puts each tensor against a guard page, the broadcast one too."""
    selection = ["--backend", backend, "--op=softmax", "--types=bf16", "--param=post=mul"]
    got = release.compute(*selection, inputs=[np.zeros(64, "f4"), np.float32(2)])
    assert (got == 1 / 32).all()


@pytest.mark.parametrize("backend", FLOAT_BACKENDS)
@pytest.mark.parametrize("aliased", [1, 2])
def test_backward_may_overwrite_either_input(release, backend, aliased):
    selection = ["--backend", backend, "--op=softmax_backward"]
    got = release.compute(*selection, inputs=[np.float32([0.5, 0.5]), np.float32([1, 0])])
    assert got.tolist() == [0.25, -0.25]
    case = f"op=softmax_backward,types=f32,backend={backend},variant=default,shape=2"
    release("replay", f"{case},in_place={aliased},values=0.5:0.5,values=1:0")


@pytest.mark.parametrize("backend", FLOAT_BACKENDS)
def test_steps_after_the_normalisation(release, backend):
    x = np.float32([[0, 0, -INF, 0, 0], [-INF] * 5])
    params = [
        "src_scale=2",
        "post=linear:4:-1+relu+add+sum:2",
        "dst_scale=0.01",
        "masked_rows=zero",
    ]
    selection = [
        "--backend",
        backend,
        "--op=softmax",
        "--types=f32:s8",
        *(f"--param={p}" for p in params),
    ]
    got = release.compute(*selection, inputs=[x, np.float32([[0], [-0.5]]), np.zeros((2, 5), "i1")])
    assert got.tolist() == [[100, 100, 0, 100, 100], [-50] * 5]


@pytest.mark.parametrize("threads", [2, 3])
def test_real_threads_stay_within_bounds_and_repeat(release, threads):
    """With threads, every problem is run twice and must give the same bits."""
    ops = [f"--op={op}" for op in ("softmax", "log_softmax", "softmax_backward")]
    selection = [
        "--backend=scalar",
        *ops,
        "--types=f32",
        "--variant=default",
        f"--threads={threads}",
    ]
    results = release("verify", *selection, "--shape=1x20000", "--shape=40x500", "--jobs=1").results
    assert len(results) == 6 and all(r["threads"] == threads for r in results)


def test_every_16_bit_input_of_exp(release):
    results = release("verify", "--op=exp", "--types=f16", "--types=bf16", "--exhaustive").results
    assert {(r["verdict"], r["elements"]) for r in results} == {("pass", 2**16)}
    assert len(results) == 2 * len(FLOAT_BACKENDS)


@pytest.mark.parametrize("operation", ["softmax", "log_softmax"])
def test_tensors_large_enough_to_be_streamed(release, operation):
    shapes = ["--shape=4100x1024", "--shape=4200x1001"]  # rows aligned, and not
    outcome = release(
        "verify", "--backend=avx2", f"--op={operation}", "--types=f32", "--variant=default", *shapes
    )
    assert [result["verdict"] for result in outcome.results] == ["pass", "pass"]


@pytest.mark.parametrize("backend", BACKENDS[:-1])
def test_many_tiny_panels(release, backend):
    selection = ["--op=softmax", "--op=log_softmax", "--types=f32", "--axis=1"]
    shapes = ["--shape=40x3x17", "--shape=45x8x7", "--shape=70x2x3"]
    results = release("verify", "--backend", backend, *selection, *shapes).results
    assert {result["verdict"] for result in results} == {"pass"}
