"""Shapes that reach each special walk of the shared kernels, on all of `verify`'s hard inputs."""

import platform

import numpy as np
import pytest
from testing import rvv_launcher

FORWARD = ["--op=softmax", "--op=log_softmax", "--types=f32"]
VECTOR_BACKENDS = ["avx2", "avx512", "neon", "sve", "rvv"]
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="too large for an emulator")


def passes(release, backend, *selection):
    one_length = [rvv_launcher(128)] if backend == "rvv" else []  # all six would take half a minute
    results = release("verify", f"--backend={backend}", *one_length, *selection).results
    return results and all(r["verdict"] == "pass" for r in results)


FOLDED = ["2x32x2", "2x33x2", "2x101x3", "1x35x4", "2x50x5", "1x47x7", "1x259x8", "1x263x11"]
# Rows in several batches; narrow slabs; wide ones; and the columns of one slab in parts.
PACKED = ["270x17", "19x255", "90x11x3", "9x13x7", "17x3x17", "1x88x49", "2x5x259"]
TINY_PANELS = ["40x3x17", "45x8x7", "70x2x3"]


@pytest.mark.parametrize("backend", ["scalar", *VECTOR_BACKENDS])
def test_folded_columns_and_tiny_panels(release, backend):
    shapes = TINY_PANELS if backend == "scalar" else FOLDED + TINY_PANELS
    assert passes(release, backend, *FORWARD, "--axis=1", *(f"--shape={s}" for s in shapes))


@pytest.mark.parametrize("backend", VECTOR_BACKENDS)
def test_packed_batches(release, backend):
    """Only the default variant packs."""
    shapes = [f"--shape={s}" for s in PACKED]
    assert passes(release, backend, *FORWARD, "--variant=default", "--axis=1", *shapes)


@pytest.mark.parametrize("backend", ["scalar", *VECTOR_BACKENDS])
@pytest.mark.parametrize("shape", [(400, 19), (40, 19, 3), (8, 19, 21), (100, 300)])
def test_a_peak_far_above_its_line(release, backend, shape):
    """Its result is the other terms' share, and shows any error that grows with the gap."""
    random = np.random.default_rng(5)
    gaps = random.uniform(5, 80, (shape[0], 1, *shape[2:]))
    x = np.float32(random.uniform(-1, 0, shape) - gaps)
    x[:, 0] = 0
    selection = [f"--backend={backend}", "--op=log_softmax", "--variant=default", "--axis=1"]
    y = release.compute(*selection, inputs=[x])
    exact = -np.log1p(np.exp(np.float64(x[:, 1:])).sum(axis=1))
    error = (y[:, 0] / exact - 1) * 2**24
    assert np.abs(error).max() < 3
    assert abs(error[gaps[:, 0] > 50].mean()) < 0.7


@pytest.mark.parametrize("op", ["softmax", "log_softmax"])
@pytest.mark.parametrize("shape", [(3000, 19), (900, 11, 3), (500, 3, 17), (1, 5, 3000)])
def test_guesses_that_fail_now_and_then(release, op, shape):
    random = np.random.default_rng(6)
    lines = (shape[0], 1, *shape[2:])
    x = random.normal(0, 4, shape) + 300 * (random.random(lines) < 0.002)
    selection = ["--backend=avx2", f"--op={op}", "--types=f32", "--variant=default", "--axis=1"]
    [result] = release(
        "verify", *selection, "--input", release.save("x.npy", np.float32(x))
    ).results
    assert result["verdict"] == "pass"


@pytest.mark.parametrize("layout", ["transposed:dense", "dense:transposed", "reversed:padded"])
def test_copied_rows(release, layout):
    """`bench` checks what it times."""
    selection = ["--backend=avx2", *FORWARD, "--variant=default", f"--layout={layout}"]
    results = release("bench", *selection, "--shape=11x403", "--shape=6x4101").results
    assert [result["verdict"] for result in results] == ["pass"] * 4


@pytest.mark.parametrize("threads", [2, 3])
def test_a_row_shared_by_threads(release, threads):
    """A thread that starts during a kernel that flushes must not go on flushing for `accurate`."""
    assert passes(release, "scalar", *FORWARD, "--shape=1x65557", f"--threads={threads}")


@x86_only
@pytest.mark.parametrize("op", ["softmax", "log_softmax"])
@pytest.mark.parametrize("length", [128, 131, 4160, 50257])
def test_streamed_rows(release, op, length):
    """Padding puts the rows at every alignment."""
    shape = f"{2**22 // length + 1}x{length}"
    case = (
        f"op={op},types=f32,backend=avx2,variant=default,shape={shape},layout=padded,pattern=normal"
    )
    release("replay", case)


@x86_only
def test_streamed_rows_of_hard_inputs(release):
    shapes = ["--shape=4100x1024", "--shape=4200x1001"]  # aligned, and not
    assert passes(release, "avx2", *FORWARD, "--variant=default", *shapes)


@pytest.mark.parametrize("backend", ["scalar", *VECTOR_BACKENDS])
@pytest.mark.parametrize("length", [50, 1000])
def test_backward_with_products_out_of_range(release, backend, length):
    selection = [f"--backend={backend}", "--op=softmax_backward", "--types=f32"]

    y, dy = np.ones((2, 2, length), np.float32)

    # In the first row each product rounds to 0 as a float, but their total does not.
    y[0, 1:], dy[0] = 0.25, 2.0**-149
    dy[0, 0] = 0
    # In the second, pairs of products overflow as floats, but the total is 0.
    dy[1] = np.repeat([3e38, -3e38], length // 2)

    dx = release.compute(*selection, inputs=[y, dy])
    assert dx[0, 0] == np.float32(-(length - 1) * 2.0**-151)
    assert np.array_equal(dx[1], dy[1])
