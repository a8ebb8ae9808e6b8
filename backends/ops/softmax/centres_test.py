"""Lines that defeat a guessed centre, in each walk, and results that are subnormal."""

import itertools

import numpy as np
import pytest
from testing import FLOAT_BACKENDS, safetensors

OPERATIONS = ["--op=softmax", "--op=log_softmax"]
# Along axis 1: lone, batched and long rows; packed rows; packed narrow and wide slabs; columns,
# in several segments; folded columns; a slab taken flat; and short rows that look ahead.
SHAPES = [(1, 300), (35, 333), (2, 4500), (90, 19), (20, 11, 3), (3, 17, 21), (1, 300, 19)]
SHAPES += [(1, 1403, 3), (2, 50, 23), (70, 131)]
# Around the ceiling, around the rise that leaves nothing, and around the far ones.
GAPS = [30, 45, 52, 58, 61, 64, 70, 100, 170, 180, 700, 1020, 1030, 1e4, np.inf, np.nan]


def lines_with_peaks(random, shape):
    """Each line has up to three peaks, of one height or not, and an offset."""
    lines = np.moveaxis(random.normal(0, 2, shape), 1, -1)
    for index in np.ndindex(lines.shape[:-1]):
        places = random.integers(0, shape[1], random.integers(0, 4))
        lines[index][places] = random.choice(GAPS, random.choice([1, len(places)]))
        lines[index] += random.choice([0, 0, 0, -150, 790, -790, -1e4])
    return np.float32(np.moveaxis(lines, -1, 1))


def verdicts(release, tensors, *selection):
    named = {f"x{i}": ("F32", np.ascontiguousarray(x, np.float32)) for i, x in enumerate(tensors)}
    (release.folder / "x.safetensors").write_bytes(safetensors(named))
    outcome = release("verify", *OPERATIONS, "--axis=1", "--input=x.safetensors", *selection)
    return {result["verdict"] for result in outcome.results}


def test_centres_that_rise(release):
    random = np.random.default_rng(1)
    tensors = [lines_with_peaks(random, shape) for shape in SHAPES for _ in range(2)]
    backends = [f"--backend={backend}" for backend in FLOAT_BACKENDS]
    assert verdicts(release, tensors, "--types=f32", *backends) == {"pass"}


def test_a_nan_hides_nothing_of_another_line(release):
    """Packed lines share a test for the ceiling, and a search for the lowest peak."""
    random = np.random.default_rng(4)
    tensors = []
    for shape, outlier in itertools.product([(64, 8), (64, 16), (16, 2, 16)] * 4, [100, -150]):
        x = random.normal(0, 1, shape)
        lines = np.moveaxis(x, 1, -1)
        lines[random.random(lines.shape[:-1]) < 0.5] = np.nan
        lines[(0,) * (x.ndim - 1)] = 0
        lines[tuple(random.integers(1, extent) for extent in lines.shape[:-1])] = outlier
        tensors.append(x)
    selection = ["--types=f32", "--variant=default", "--backend=scalar", "--backend=avx2"]
    assert verdicts(release, tensors, *selection) == {"pass"}


def test_a_nan_after_a_rise_is_kept(release):
    """It hides the peak from the search for the maximum, if they share a lane."""
    tensors = []
    for shape, gap in itertools.product([(1, 1600), (1, 5000), (1, 300, 19)], [16, 64, 128]):
        x = np.zeros(shape)
        x[:, 160 if len(shape) == 3 else 640] = 100
        x[:, (160 if len(shape) == 3 else 640) + gap] = np.nan
        tensors.append(x)
    backends = [f"--backend={backend}" for backend in ("scalar", "avx2", "neon")]
    assert verdicts(release, tensors, "--types=f32", *backends) == {"pass"}


def test_centres_that_rise_in_narrow_rows_and_shares(release):
    random = np.random.default_rng(2)
    rows = [lines_with_peaks(random, (count, 333)) for count in (1, 1, 30)]
    assert verdicts(release, rows, "--types=f16", "--types=bf16", "--backend=avx2") == {"pass"}
    shared = [lines_with_peaks(random, (1, 65557)) for _ in range(8)]
    assert verdicts(release, shared, "--types=f32", "--threads=3", "--backend=scalar") == {"pass"}


@pytest.mark.parametrize("types", ["f32", "bf16"])
def test_subnormal_results_with_and_without_flushing(release, types):
    """A call sets the processor to flush from 512 elements on, if its claim allows that."""
    random = np.random.default_rng(3)
    tensors = [random.uniform(-105, -85, shape) for shape in [(1, 100), (8, 12), *SHAPES]]
    for x in tensors:
        x[:, 0] = 0
    selection = [f"--types={types}", "--backend=scalar", "--backend=avx2"]
    assert verdicts(release, tensors, *selection) == {"pass"}


@pytest.mark.parametrize("length", [2, 19, 300, 70000])
def test_masked_elements_give_exact_zeros(release, length):
    """They are raised to the floor, which must leave no trace."""
    x = np.full((3, length), -np.inf, np.float32)
    x[:, ::31] = -1e4
    x[:, -1] = 7
    selection = ["--backend=avx2", "--variant=default"]
    assert np.array_equal(release.compute(*selection, "--op=softmax", inputs=[x]), x == 7)
    assert np.array_equal(release.compute(*selection, "--op=log_softmax", inputs=[x]), x - 7)
