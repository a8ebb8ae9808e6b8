"""Inputs that broke real libraries, and our kernels' answers to them."""

import math

import numpy as np
import pytest
from testing import BACKENDS, FLOAT_BACKENDS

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


ONES, ZEROS = [1] * 4, [0] * 4
RISING = [-1.341635, -0.447212, 0.447212, 1.341635]

# The operation, its type and parameters, the inputs, and the answer.
LAYER_CASES = {
    "variance of a shifted row": ("layer_norm f32", [range(40000, 40004), ONES, ZEROS], RISING),
    "squares past f32": ("layer_norm f32", [[1e30, -1e30], [1, 1], [0, 0]], [1, -1]),
    "mean square past f32": ("rms_norm f32", [[1e30, -1e30], [1, 1]], [1, -1]),
    "squares past f16": ("rms_norm f16", [[256] * 8, [1] * 8], [1] * 8),
    "cap before mask": ("attention_softmax f32 softcap=1", [[0, 0], [0, -INF]], [1, 0]),
    "sink counted once": ("attention_softmax f32", [[0], [0], [0]], [0.5]),
    "sink not scaled": ("attention_softmax f32 scale=9", [[0], [0], [LN2]], [1 / 3]),
    "wholly masked row": ("attention_softmax f32", [[1, 2], [-INF]], [0, 0]),
    "more queries than keys": (
        "attention_softmax f32 causal=1",
        [[[NAN, NAN], [5, NAN], [0, 0]]],
        [[0, 0], [1, 0], [0.5, 0.5]],
    ),
    "one past a vector": ("softmax f32", [[0] * 9], [1 / 9] * 9),
    "masked log-sum": ("logsumexp f32", [[[-INF, -INF], [1e3, 1e3]]], [[-INF], [1e3 + LN2]]),
    "bf16 rounded up": ("attention_softmax bf16", [[0, 0, 0]], [171 / 512] * 3),
}


@pytest.mark.parametrize("backend", ["scalar", "avx2", "neon"])
@pytest.mark.parametrize("case", LAYER_CASES)
def test_layer_case(release, backend, case):
    words, inputs, expected = LAYER_CASES[case]
    op, types, *params = words.split()
    selection = ["--backend", backend, "--op", op, "--types", types, "--variant=default"]
    got = release.compute(
        *selection, *(f"--param={p}" for p in params), inputs=[np.float32(x) for x in inputs]
    )
    np.testing.assert_allclose(got, expected, rtol=1e-6, atol=0)


# Inputs, and their answers. One that is subnormal may become 0.
FUNCTION_CASES = {
    "sigmoid": ([-18.25], [1.1861120e-8]),
    "tanh": ([8.83], [0.99999996]),
    "silu": ([-100, -1e10], [-3.720076e-42, 0]),
    "gelu": ([-INF] + [20] * 70, [0] + [20] * 70),
    "gelu_tanh": ([11, -7], [11, -2.3154423e-15]),
    "log": ([2**-149], [-103.27893]),
}


@pytest.mark.parametrize("backend", ["scalar", "avx2", "neon"])
@pytest.mark.parametrize("op", FUNCTION_CASES)
def test_function_case(release, backend, op):
    x, expected = FUNCTION_CASES[op]
    selection = ["--backend", backend, "--op", op, "--types=f32", "--variant=default"]
    got = release.compute(*selection, inputs=[np.float32(x)])
    np.testing.assert_allclose(got, expected, rtol=1e-6, atol=4e-42)
    assert op != "tanh" or got <= 1
