"""Our functions of one value, on the inputs that broke real libraries."""

import math

import numpy as np
import pytest
from testing import FLOAT_BACKENDS

INF, NAN = math.inf, math.nan
HUGE, LEAST = float(np.finfo("f4").max), 2.0**-149

# The bound in ULP, then pairs of an input and its result. Zeros, infinities and whole numbers must
# be exact.
GATED = [(-INF, -0.0), (-1e10, -0.0), (-0.0, -0.0), (0, 0), (20, 20), (HUGE, HUGE), (INF, INF)]
CASES = {
    "log": (
        3,
        [(-INF, NAN), (-1, NAN), (-LEAST, NAN), (-0.0, -INF), (0, -INF), (1, 0), (INF, INF)]
        + [(x, math.log(x)) for x in (LEAST, 2**-126 - LEAST, 1 - 2**-24, HUGE)],
    ),
    "tanh": (
        3,
        [(-INF, -1), (-0.0, -0.0), (0, 0), (LEAST, LEAST), (8.83, 0.99999995725), (HUGE, 1)],
    ),
    "sigmoid": (4, [(-INF, 0), (-100, 3.72e-44), (-18.25, 1.18611202e-8), (0, 0.5), (INF, 1)]),
    "silu": (4, [*GATED, (-100, -3.720076e-42), (2**-140, 2**-141)]),
    "gelu": (8, [*GATED, (-10, -7.61985302e-23), (-14, -1.09109e-43), (2**-140, 2**-141)]),
    "gelu_tanh": (8, [*GATED, (11, 11), (-7, -2.31544226e-15), (2**-140, 2**-141)]),
}


@pytest.mark.parametrize("backend", FLOAT_BACKENDS)
@pytest.mark.parametrize("op", CASES)
def test_cases_in_the_body_and_the_tail(release, backend, op):
    """The call is short, so it keeps subnormal results."""
    bound, pairs = CASES[op]
    x, wanted = (np.resize(column, 211) for column in zip(*pairs, (NAN, NAN), strict=True))
    got = release.compute("--backend", backend, "--op", op, "--types=f32", inputs=[np.float32(x)])
    np.testing.assert_allclose(got, wanted, rtol=bound * 2**-23, atol=LEAST)
    exact = wanted == np.round(wanted)
    assert got[exact].tobytes() == np.float32(wanted[exact]).tobytes()
    assert got.tobytes() == np.resize(got[: len(pairs) + 1], len(got)).tobytes()


@pytest.mark.parametrize("backend", FLOAT_BACKENDS)
def test_every_16_bit_input(release, backend):
    ops = [f"--op={op}" for op in CASES]
    selection = ["--backend", backend, *ops, "--types=f16", "--types=bf16"]
    results = release("verify", *selection, "--exhaustive").results
    assert [r["verdict"] for r in results] == ["pass"] * 2 * len(CASES)


@pytest.mark.parametrize("backend", FLOAT_BACKENDS)
@pytest.mark.parametrize("layout", ["stepped", "reversed", "reversed:stepped", "transposed:dense"])
def test_rows_that_are_not_contiguous(release, backend, layout):
    """Long enough for the strided loop at any vector length, and for several transposed tiles."""
    case = f"op=exp,types=f32,backend={backend},variant=default,shape=37x301,layout={layout}"
    release("replay", f"{case},pattern=each_trough")
