"""The faults of RISC-V's vectors are found, and each failure says what it needs to show."""

import numpy as np
import pytest
from small_kernels import elements_of, replayed
from testing import RISCV_BOARD

ALL = {(bits, lanes) for bits in (128, 256, 1024) for lanes in ("ones", "kept")}
ONES = {each for each in ALL if each[1] == "ones"}
WIDE = {each for each in ALL if each[0] > 128}
NINE_ZEROS = "--values=" + ",".join("0" * 9)

# Where it fails, the cause, and the most elements.
FAULTS = {
    "tail_agnostic_sum": (ONES, "it goes wrong only with agnostic lanes set to ones", 1),
    "sums_eight_lanes": (WIDE, "it goes wrong only at 256 bits or more", 9),
    "mask_agnostic_sum": (ONES, "it goes wrong only with agnostic lanes set to ones", 2),
    "drops_nan": (ALL, None, 1),
}


def vectors_of(result):
    return result["vector_bits"], result["agnostic_lanes"]


@pytest.mark.parametrize("variant", FAULTS)
def test_each_fault_fails_only_where_it_can(release, variant):
    where, cause, most = FAULTS[variant]
    # The last two need a rare value, which the generated problems must bring.
    shape = ["--shape=2x41"] if variant in list(FAULTS)[:2] else []
    results = release(
        "verify", "--backend=faulty-rvv", f"--variant={variant}", *shape, status=1
    ).results
    verdicts = {vectors_of(r): r["verdict"] for r in results}
    assert verdicts == {each: "fail" if each in where else "pass" for each in ALL}
    failed = [r for r in results if r["verdict"] == "fail"]
    assert {r["failure"].get("cause") for r in failed} == {cause}
    assert len({r["reason"] for r in failed}) == 1
    assert all(elements_of(r["failure"]) <= most for r in failed)
    again = replayed(release, failed[-1])
    assert (vectors_of(again), again["reason"]) == (vectors_of(failed[-1]), failed[-1]["reason"])


def test_softmax_of_nine_zeros_in_eight_lanes(ulpbench):
    softmax = ["--backend=faulty-rvv", "--op=softmax"]
    zeros = [np.zeros(9, np.float32)]
    assert (ulpbench.compute(*softmax, "--variant=honest", inputs=zeros) == np.float32(1 / 9)).all()
    assert np.isnan(ulpbench.compute(*softmax, "--variant=tail_*", inputs=zeros)).all()
    results = ulpbench("verify", *softmax, "--variant=tail_*", NINE_ZEROS, status=1).results
    assert {vectors_of(r) for r in results if r["verdict"] == "fail"} == ONES


@pytest.mark.parametrize(
    ("policy", "lanes", "verdict"),
    [
        ("", "kept", "pass"),
        (",rvv_ta_all_1s=true", "mixed", "fail"),
        (",rvv_ta_all_1s=true,rvv_ma_all_1s=true", "ones", "fail"),
    ],
)
def test_a_board_says_what_was_tried(ulpbench, policy, lanes, verdict):
    board = f"--launcher={RISCV_BOARD},v=true,vlen=512{policy}"
    selection = ["--backend=faulty-rvv", "--variant=tail_*", NINE_ZEROS, board]
    [result] = ulpbench("verify", *selection, status=None).results
    assert (vectors_of(result), result["verdict"]) == ((512, lanes), verdict)
    assert any("tried only at 512 bits" in note for note in result["notes"])
    assert "only" not in result.get("failure", {}).get("cause", "")


def test_a_case_is_replayed_with_its_own_vectors_or_not_at_all(ulpbench):
    case = "op=softmax,types=f32,backend=faulty-rvv,variant=tail_agnostic_sum,shape=1x1,values=0,"
    ulpbench("replay", case + "vector_bits=512,agnostic_lanes=ones", status=1)
    ulpbench("replay", case + "vector_bits=512,agnostic_lanes=kept", status=0)
    assert "the case is for" in ulpbench.refuses(
        "replay", case + "vector_bits=512,agnostic_lanes=mixed"
    )
    assert "4096 bits" in ulpbench.refuses("replay", case + "vector_bits=4096,agnostic_lanes=ones")


def test_a_board_without_vectors_is_a_skip(ulpbench):
    board = f"--launcher={RISCV_BOARD}"
    results = ulpbench("verify", "--backend=faulty-rvv", "--op=rmax", board, status=2).results
    assert all(r["verdict"] == "skip" and "lacks rvv" in r["reason"] for r in results)
