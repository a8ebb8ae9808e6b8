"""Faults in functions of one value are found by the default inputs, and honest formulas pass."""

import math
from pathlib import Path

import numpy as np
import pytest
from onnx_cases import node_case
from small_kernels import complaint_about
from testing import ROOT

SOURCE = Path(__file__).with_name("functions.c")

# The kinds that the failure may have, words in its reason or cause, and the most elements.
WRONG = "accuracy special_value range"
FAULTS = {
    "fit_exceeds_one": (WRONG, "range", 1),
    "fit_goes_negative": (WRONG, "range", 1),
    "clamped_sigmoid": ("accuracy", "clamp", 1),
    "infinity_times_zero": ("special_value", "special input", 1),
    "body_never_saturates": ("accuracy", "only among other elements", 8),
    "infinity_over_infinity": ("special_value", "overflows", 1),
    "tail_cancels": ("accuracy", "cancel|too few digits", 1),
    "subnormal_split_as_normal": ("accuracy", "subnormal input", 1),
    "newton_step_at_zero": ("special_value", "special input", 1),
    "negative_tail_lost": ("accuracy", "cancel|too few digits", 1),
    "coarse_exp": ("accuracy", "cancel|too few digits", 1),
    "truncates": ("accuracy", "truncated", 1),
}


def test_each_fault_fails_for_its_own_reason(release):
    """The default patterns on one shape are enough."""
    outcome = release("verify", "--backend=faulty-functions", "--shape=40x130", status=1)
    results = {r["variant"]: r for r in outcome.results}
    assert results.keys() == FAULTS.keys()
    complaints = {name: complaint_about(release, results[name], *FAULTS[name]) for name in FAULTS}
    assert not [f"{name}: {text}" for name, text in complaints.items() if text]


def test_textbook_formulas_pass_with_notes(release):
    library = release.compile(
        "honest", SOURCE.read_text(), f"-I{ROOT}", "-ffp-contract=off", "-DPLANTED=0"
    )
    results = release("verify", "--backend", library, "--shape=80x250").results
    assert [r["verdict"] for r in results] == ["pass"] * len(FAULTS)
    notes = {r["variant"]: " ".join(r.get("notes", [])) for r in results}
    for gelu in ["body_never_saturates", "infinity_over_infinity"]:
        assert "tail cancels" in notes[gelu] and "NaN for -inf" in notes[gelu]
    assert "sigmoid underflows" in notes["clamped_sigmoid"]
    assert "e^x - 1 cancels" in notes["coarse_exp"]


def judged(release, op, x, y, *more, status=0):
    files = ["--input", release.save("x.npy", x), "--output", release.save("y.npy", y)]
    return release("judge", "--op", op, *files, *more, status=status).results[0]


# Inputs that broke real libraries, their answers, and what those libraries gave.
CASES = [
    ("sigmoid", -18.25, 1.1861120e-8, -6e-8),
    ("tanh", 8.83, 0.99999996, 1.0000001),
    ("silu", -100, -3.720076e-42, -1.5e-6),
    ("silu", -1e10, 0, -1.6e-28),
    ("gelu", -math.inf, 0, math.nan),
    ("gelu_tanh", 11, 11, math.nan),
    ("gelu_tanh", -7, -2.3154423e-15, 0),
    ("log", 2**-149, -103.27893, -88.02969),
    ("rsqrt", 0, math.inf, math.nan),
    ("rsqrt", -0.0, -math.inf, math.inf),
    ("rsqrt", math.inf, 0, math.nan),
    ("softplus", -75, 2.678637e-33, 0),
]


@pytest.mark.parametrize(("op", "x", "right", "wrong"), CASES)
def test_case(release, op, x, right, wrong):
    x, right, wrong = np.float32([[x], [right], [wrong]])
    judged(release, op, x, right, "--max-ulp=2")
    judged(release, op, x, wrong, "--max-ulp=2", status=1)


def test_gelu_may_overflow_before_it_halves_only_without_a_bound(release):
    x, y = np.float32([[3e38], [math.inf]])
    assert "before it halves" in " ".join(judged(release, "gelu", x, y)["notes"])
    judged(release, "gelu", x, y, "--max-ulp=8", status=1)
    judged(release, "gelu", x / 2, y, status=1)


ONNX_OPS = "log sqrt reciprocal sin cos tan asin acos atan sinh cosh tanh sigmoid softplus elu"
ONNX_CASES = [op + kind for op in ONNX_OPS.split() for kind in ["", "_example"]]


@pytest.mark.parametrize("name", [*ONNX_CASES, "erf", "elu_default"])
def test_onnx_node_case(release, name):
    case = node_case(name)
    params = [f"--param={key}={value}" for key, value in case.attributes.items()]
    op = name.split("_")[0]
    judged(release, op, case.inputs[0], case.output, *params)
    judged(release, op, case.inputs[0], case.output * np.float32(1.00001), *params, status=1)
