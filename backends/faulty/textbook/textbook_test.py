"""Honest kernels of attention_softmax, logsumexp and the norms pass, and each fault is found."""

import os
import re

import pytest
from small_kernels import complaint_about

# A few shapes take every pattern. ULPBENCH_TEST_ALL_INPUTS=1 gives verify's own plan, in minutes.
SHAPES = ["--shape=2x5x3", "--shape=3x41", "--shape=2x7x9", "--shape=1x300"]
INPUTS = ["--quick"] if os.environ.get("ULPBENCH_TEST_ALL_INPUTS") else SHAPES

WRONG = "accuracy special_value range"

# Words in the failure's reason or cause, and the most elements that it may take.
FAULTS = {
    "cap_after_mask": ("cap comes after the mask", 2),
    "tanh_by_quotient": ("inf / inf", 2),
    "mask_scaled": ("mask is scaled", 2),
    "mask_of_first_row": ("several rows|another place|causal drops|reads outside", 4),
    "finite_mask_as_infinite": ("finite mask is taken as -inf", 2),
    "masked_row_gives_nan": ("wholly masked row", 2),
    "causal_off_by_one": ("too many columns|causal drops", 4),
    "causal_top_left": ("too (many|few) columns|causal drops", 4),
    "causal_across_heads": ("too many columns|causal drops", 8),
    "causal_adds_infinity": ("causal drops", 4),
    "sink_scaled": ("sink is scaled", 2),
    "sink_per_block": ("sink is counted more than once", 32),
    "attention_tail_clobbers": ("sum .*(loses|leaves out)", 9),
    "attention_truncates": ("truncated", 5),
    "logsumexp_unshifted": ("maximum|underflow|too few digits|same error", 2),
    "logsumexp_starts_at_zero": ("maximum|underflow|too few digits|same error", 2),
    "logsumexp_tail_clobbers": ("sum .*(loses|leaves out)", 9),
    "logsumexp_truncates": ("truncated", 2),
    "epsilon_outside_root": ("outside the square root|epsilon is left out", 2),
    "epsilon_fixed": ("epsilon of its own", 2),
    "squares_skip_tail": ("squares leaves out", 9),
    "rms_tail_clobbers": ("squares (leaves out|covers the wrong)", 9),
    "approximate_rsqrt": ("square root .*too few digits", 2),
    "gamma_restarts_in_tail": ("wrong .*weight|gamma", 9),
    "squares_in_f16": ("summed in f16", 2),
    "norm_truncates": ("truncated", 2),
    "one_pass_variance": (re.escape("E[x^2] - mean^2"), 4),
    "one_pass_clamped": (re.escape("E[x^2] - mean^2"), 4),
    "sample_variance": ("n - 1", 3),
    "mean_skips_tail": ("mean leaves out", 9),
    "padding_in_variance": ("zeros that fill", 3),
    "beta_before_gamma": ("beta is added before", 2),
}


def test_each_fault_fails_for_its_own_reason(release):
    results = release("verify", "--backend=faulty-textbook", *INPUTS, status=1).results
    failed = {r["variant"]: r for r in reversed(results) if r["verdict"] == "fail"}
    assert failed.keys() == FAULTS.keys()
    complaints = {
        name: complaint_about(release, result, WRONG, *FAULTS[name])
        for name, result in failed.items()
    }
    assert not [f"{name}: {text}" for name, text in complaints.items() if text]


def test_honest_forms_pass(release):
    results = release("verify", "--backend=textbook", *INPUTS).results
    assert {r["verdict"] for r in results} == {"pass"}


@pytest.mark.parametrize("op", ["rms_norm", "layer_norm"])
def test_honest_sums_pass_on_long_rows(release, op):
    results = release("verify", "--backend=textbook", "--types=f32", "--op", op, "--shape=1x40000")
    assert {r["verdict"] for r in results.results} == {"pass"}


def test_shrinking_under_the_sanitizers(ulpbench):
    names = ["causal_top_left", "sink_per_block", "mean_skips_tail", "logsumexp_tail_clobbers"]
    variants = [f"--variant={name}" for name in names]
    results = ulpbench("verify", "--backend=faulty-textbook", "--shape=2x3x41", *variants, status=1)
    for result in results.results:
        assert not complaint_about(ulpbench, result, WRONG, *FAULTS[result["variant"]])
