"""Each planted fault is found, named, shrunk and replayed, and is its kernel's only one."""

import json
import os
from pathlib import Path

import pytest
from small_kernels import complaint_about, elements_of, replayed

FOLDER = Path(__file__).parent
SEEDS = range(1, 1 + int(os.environ.get("ULPBENCH_TEST_SEEDS", "1")))

# The kinds that the failure may have, words in its reason or cause, and the most elements.
WRONG = "accuracy special_value"
FAULTS = {
    "no_maximum": (WRONG, "maximum|underflow|overflow|largest term", 2),
    "maximum_starts_at_zero": (WRONG, "maximum|underflow|largest term", 2),
    "maximum_skips_tail": (WRONG, "maximum|-inf - -inf|overflow", 16),
    "maximum_drops_nan": ("special_value", "NaN in the row was lost", 2),
    "maximum_kept_between_calls": ("history", "after another call|earlier calls", 4),
    "sum_kept_between_rows": (WRONG, "only with several rows", 4),
    "sum_skips_lane": (WRONG, "sum .*(loses|leaves out)", 32),
    "running_sum": ("accuracy", "running sum", 64),
    "masked_row_by_length": ("inconsistent", "row of only -inf of length", 128),
    "clamped_exp": (WRONG, "clamp", 2),
    "early_cut_off": ("accuracy", "cut-off", 2),
    "approximate_reciprocal": ("accuracy", "reciprocal", 2),
    "short_index": (WRONG, "sum .*(loses|leaves out)", 2 * 65537),
    "offsets_in_32_bits": ("unwritten", "offsets do not fit in 32 bits", 5),
    "only_nan": ("special_value", "gave nan", 1),
    "narrow_accumulator": ("accuracy", "the sum.* too few digits|too few digits.* the sum", 8),
    "log_term_lost": ("accuracy", "lost beside a large maximum", 4),
    "log_of_one_plus_tiny": ("accuracy", r"log\(1 \+ tiny\)", 2),
    "log_of_softmax": (WRONG, "log of a term that underflowed|small probability", 2),
    "rescales_minus_infinity": ("special_value", "-inf - -inf", 2),
    "contiguous_loads": (WRONG, "axis other than the last", 16),
    "overwrites_in_place": (WRONG, "only in place", 2),
    "neighbours_maximum": (WRONG, "axis other than the last", 64),
    "overwrites_y": (WRONG, "only in place", 2),
    "flushes_unannounced": ("accuracy", "flushes a subnormal", 1),
    "no_overflow_guard": (WRONG + " range", "overflow|answer is inf", 1),
    "underflows_to_minus_zero": ("special_value", "gave -0 .*wrong sign", 1),
    "one_constant_reduction": ("accuracy", "range reduction", 1),
    "short_polynomial": ("accuracy", "polynomial", 1),
    "clamp_drops_nan": ("special_value", "special input", 1),
    "reads_whole_vectors": ("out_of_bounds", "read past the end of x", 1),
    "reads_more_than_declared": ("out_of_bounds", "read past the end of x", 1),
    "reads_before_start": ("out_of_bounds", "read before the start of x", 1),
    "writes_whole_vectors": ("out_of_bounds", "wrote.* past the end of y", 1),
    "tail_unwritten": ("unwritten", "unwritten", 1),
    "blends_with_output": ("earlier_contents", "output held before", 1),
    "clamps_its_input": ("input_modified", "changed its input x", 1),
    "assumes_alignment": ("out_of_bounds", "only at some alignments", 8),
    "leaves_flush_to_zero": ("float_mode", "left the floating-point mode changed", 1),
    "clobbers_register": ("registers", "callee-saved register (r15|d15)", 1),
    "traps_on_long_input": ("crash", "crashed", 4200),
    "loops_on_infinity": ("hang", "did not return", 12),
    "scratch_overrun": ("out_of_bounds", "past the end of the scratch", 1),
    "scratch_not_cleared": ("earlier_contents", "scratch held before", 1),
    "difference_in_8_bits": ("accuracy", "difference does not fit", 2),
    "fixed_point_sum_wraps": ("accuracy", "sum .*overflow", 6 * 20011),
    "broadcast_drops_nan": ("special_value", "only with a broadcast input.* NaN", 4),
    "broadcast_read_as_vector": ("out_of_bounds", "read past the end of b", 8),
    "divides_in_float": ("accuracy", "through f32", 1),
    "remainder_before_zero_check": ("accuracy", "operand of 0", 1),
    "stores_16_bytes_per_8": ("out_of_bounds", "wrote.* past the end of y", 12),
}
RIGHT_VALUES = {"acc2_adds_into_first", "acc4_adds_into_first", "tail_restarts"}
# Few problems show these, and a sample may hold none of them.
RARE = ("maximum_skips_tail", "offsets_in_32_bits")


def build_faulty(ulpbench, *flags, **options):
    sources = [
        f for f in sorted(FOLDER.glob("*.c")) if '"backends/faulty/faults.h"' in f.read_text()
    ]
    text = "".join(f'#include "{f}"\n' for f in sources if f.name != "fast_math.c")
    flags = (f"-I{FOLDER.parent.parent}", "-ffp-contract=off", *flags)
    return ulpbench.compile("rebuilt", text, *flags, **options)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_fault_fails_for_its_own_reason(release, seed):
    verify = ("verify", "--backend=faulty", "--timeout=1", f"--seed={seed}")
    sampled = release(*verify, "--sample=2", status=1).results
    whole = release(*verify, "--quick", *(f"--variant={name}" for name in RARE), status=1).results
    results = {r["variant"]: r for r in sampled + whole}
    assert results.keys() == FAULTS.keys() | RIGHT_VALUES
    complaints = {name: complaint_about(release, results[name], *FAULTS[name]) for name in FAULTS}
    assert not [f"{name}: {text}" for name, text in complaints.items() if text]
    assert {results[name]["verdict"] for name in RIGHT_VALUES} == {"pass"}
    assert "same bits as acc2_adds_into_first" in results["acc4_adds_into_first"]["notes"][0]


def test_kernels_pass_without_their_faults(release):
    """One row for each combination of kernel, types and claim."""
    rows = {}
    for row in release("list", "--backend=faulty").results:
        rows[row["op"], row["types"], json.dumps(row.get("claim"))] = f"--variant={row['variant']}"
    library = build_faulty(release, "-DPLANTED=0")
    results = release("verify", "--sample=2", "--backend", library, *rows.values()).results
    assert [r["verdict"] for r in results] == ["pass"] * len(rows)


def test_shrinking_under_the_sanitizers(ulpbench):
    names = ["maximum_kept_between_calls", "sum_skips_lane", "clamps_its_input", "tail_unwritten"]
    selection = ["--backend=faulty", "--shape=6x131", *(f"--variant={name}" for name in names)]
    results = ulpbench("verify", *selection, status=1).results
    assert [replayed(ulpbench, r)["verdict"] for r in results] == ["fail"] * len(names)


def test_loading_fast_math_is_reported_and_harms_no_other(ulpbench):
    selection = ["--backend=fast-math", "--backend=scalar", "--op=rmax", "--values=1e-40,2e-40"]
    loaded, *others = ulpbench("verify", *selection, status=1).results
    assert loaded["failure"]["kind"] == "float_mode" and "being loaded" in loaded["reason"]
    assert replayed(ulpbench, loaded)["verdict"] == "fail"
    assert {r["verdict"] for r in others} == {"pass"}


def test_fixed_lane_count_fails_beyond_128_bits(release):
    results = release("verify", "--backend=fixed-lanes", status=1).results
    verdicts = {r["vector_bits"]: r["verdict"] for r in results}
    assert verdicts == {128: "pass", 256: "fail", 512: "fail", 2048: "fail"}
    for result in results:
        if result["verdict"] == "fail":
            assert elements_of(result["failure"]) == 5
            assert replayed(release, result)["verdict"] == "fail"


def test_cliff_is_marked(release):
    """On instruction counts, which are exact."""
    library = build_faulty(release, compiler="aarch64-linux-gnu-gcc")
    selection = ["--backend", library, "--emulate", "--variant=tail_restarts", "--suite=lengths"]
    results = release("bench", *selection).results
    notes = {r["shape"]: " ".join(r.get("notes", [])) for r in results if r["input"] == "normal"}
    assert "has a cliff" in notes["8x1028"]
    assert not notes["8x1024"] and not notes["8x1032"]
