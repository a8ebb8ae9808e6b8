"""--claim, what each claim excuses and what it does not, and the claim that a failure prints."""

import json
import random
import shlex
from pathlib import Path

import numpy as np
import pytest
from testing import RELEASE, Ulpbench

TINY = 1e-40
NAN = float("nan")


@pytest.fixture(scope="module")
def choices(tmp_path_factory):
    builder = Ulpbench(RELEASE / "ulpbench", tmp_path_factory.mktemp("choices"))
    source = Path(__file__).with_name("choices_test.c").read_text()
    return f"--backend={builder.compile('choices', source)}"


def options(*words):
    return [f"--claim={word}" for word in words]


def judge(ulpbench, op, inputs, output, *words, dtype="f4"):
    files = [ulpbench.save(f"x{i}.npy", np.array(x, dtype)) for i, x in enumerate(inputs)]
    ulpbench.save("y.npy", np.array(output, dtype))
    arguments = [f"--op={op}", *(f"--input={file}" for file in files), "--output=y.npy"]
    return ulpbench("judge", *arguments, *options(*words), status=None).results[0]


def test_every_field_and_flag_is_read_listed_and_stored(ulpbench, choices):
    words = ["max_ulp=30", "max-absolute = 1e-7", "DOMAIN=-87:88", "flushes", "flushes_inputs=on"]
    words += ["no_nan", "in_place=off", "strided", "blocked", "optional_params", "same_bits"]
    words += ["rounds_difference", "alignment=32", "overread=16", "output_overread=8"]
    words += ["sum_depth=5", "input_max=0x1p6"]
    listed = ulpbench("list", choices, "--variant=plain", *options(*words))
    claim = listed.results[0]["claim"]
    flags = "flushes_subnormals flushes_inputs no_nan strided blocked optional_params same_bits"
    assert {key for key, value in claim.items() if value is True} == {
        *flags.split(),
        "rounds_difference",
    }
    numbers = {"max_ulp": 30, "max_absolute": 1e-7, "alignment": 32, "overread": 16}
    assert claim.items() >= (numbers | {"output_overread": 8, "sum_depth": 5}).items()
    assert claim["domain"] == "[-87, 64]"
    for shown in ("30 ULP or 1e-07 absolute", "flushes inputs", "no NaN", "over-reads output 8 B"):
        assert shown in listed.stdout


@pytest.mark.parametrize(
    ("word", "says"),
    [
        ("flush", "one of max_ulp, "),
        ("", "no such key"),
        ("max_ulp", "needs a finite number"),
        ("max_ulp=-1", "not negative"),
        ("max_ulp=nan", "finite"),
        ("max_ulp=3,flushes", "finite number"),
        ("max_absolute=inf", "finite"),
        ("domain=88:-87", "is empty"),
        ("domain=5", "LOW:HIGH"),
        ("domain=0:1e999", "LOW:HIGH"),
        ("alignment=24", "power of two"),
        ("overread=4097", "0 to 4096"),
        ("flushes=maybe", "on or off"),
        ("strided", "write a backend"),
    ],
)
def test_bad_claims_are_refused(ulpbench, word, says):
    assert says in ulpbench.refuses("list", "--backend=libm.so.6:expf", f"--claim={word}")


def test_judge_refuses_claims_about_calling(ulpbench):
    call = ["--op=exp", "--values=0", f"--output={ulpbench.save('y.npy', np.ones(1, 'f4'))}"]
    assert "calls none" in ulpbench.refuses("judge", *call, "--claim=overread=16")


# The operation, its inputs, outputs that need the claim, and outputs that are wrong even so.
EXCUSES = [
    ("flushes_inputs", "log", [[TINY, -TINY, 1]], [-np.inf, -np.inf, 0], [-np.inf, -87, 0]),
    ("flushes_inputs", "log", [[TINY, 2e-38]], [-np.inf, np.log(2e-38)], [-np.inf, -np.inf]),
    ("flushes_inputs", "mul", [[TINY, 2.0**100], [2.0**100, TINY]], [0, 0], [0, 1]),
    ("flushes_inputs", "div", [[TINY, TINY], [TINY, TINY]], [NAN, np.inf], [NAN, 2]),
    ("flushes_inputs", "rmax", [[[-1, TINY], [-1, 1e-37]]], [0, 1e-37], [0, 0]),
    ("no_nan", "exp", [[NAN, 0]], [5, 1], [5, NAN]),
    ("no_nan", "add", [[1, 1], [NAN, 1]], [1, 2], [1, 3]),
    ("no_nan", "softmax", [[[NAN, 0], [0, 0]]], [[0, 1], [0.5, 0.5]], [[0, 1], [0, 1]]),
    ("max_absolute=1e-7", "sigmoid", [[-20, 0]], [0, 0.5], [1.1e-7, 0.5]),
    ("max_absolute=1e-7", "tanh", [[0, -0.0]], [9e-8, 0], [2e-7, 0]),
    ("max_absolute=1e-7", "exp", [[-np.inf, 0]], [9e-8, 1], [NAN, 1]),
    ("max_absolute=1e-7", "softmax", [[0, -20]], [1, 0], [1, 2e-7]),
    ("max_absolute=1e-7", "sigmoid", [[-18.25, 0]], [0, 0.5], [-1e-9, 0.5]),
    ("max_absolute=0x1p-20", "exp", [[0, 2.0**-60]], [1 - 2**-20, 1], [1, 1 - 2**-20]),
]


@pytest.mark.parametrize(("word", "op", "inputs", "excused", "wrong"), EXCUSES)
def test_a_claim_excuses_its_own_choice_and_no_more(ulpbench, word, op, inputs, excused, wrong):
    assert judge(ulpbench, op, inputs, excused, "max_ulp=1")["verdict"] == "fail"
    assert judge(ulpbench, op, inputs, excused, "max_ulp=1", word)["verdict"] == "pass"
    assert judge(ulpbench, op, inputs, wrong, "max_ulp=1", word)["verdict"] == "fail"


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_an_absolute_error_passes_just_when_it_is_within_the_limit(release, dtype):
    draw = random.Random(dtype)
    for _ in range(8):
        x = np.array([draw.choice([0, -1, 1]) * 10 ** draw.uniform(-4, -2)], dtype)
        y = (x + draw.uniform(-1, 1) * 2e-3).astype(dtype)
        within = abs(np.tanh(np.longdouble(x[0])) - y[0]) <= 1e-3
        result = judge(release, "tanh", [x], y, "max_ulp=1", "max_absolute=1e-3", dtype=dtype)
        assert (result["verdict"] == "pass") == within, (x, y)


def test_a_result_outside_the_range_fails_within_any_bound(ulpbench):
    above = judge(ulpbench, "tanh", [[8.83]], [1 + 2**-23], "max_ulp=1000", "max_absolute=1")
    assert (above["failure"]["kind"], above["failure_kinds"]) == ("range", ["range"])
    assert "tanh is never above 1" in above["reason"]
    assert above["max_ulp"] < 3
    assert judge(ulpbench, "atan", [[np.inf]], [np.pi / 2], "max_ulp=0.5")["verdict"] == "pass"


def test_the_textbook_formula_passes_with_notes(ulpbench):
    result = judge(ulpbench, "gelu", [[-6, -np.inf]], [0, NAN])
    assert result["verdict"] == "pass"
    assert ["tail cancels" in result["notes"][0], "-inf" in result["notes"][1]] == [True, True]


def test_judge_prints_a_claim_unless_it_would_leave_the_tensor_out(ulpbench):
    flushed = judge(ulpbench, "exp", [[-90, 0]], [0, 1], "max_ulp=1")
    assert flushed["failure"]["passes_with"] == "--claim flushes"
    assert "passes_with" not in judge(ulpbench, "exp", [[-90] * 7 + [0]], [1] * 8)["failure"]


REMEDIES = {
    "flushes": "--claim flushes",
    "drops_nan": "--claim no_nan",
    "narrow": "--claim domain=-87.5:88.25",
    "flushes_inputs": "--claim flushes_inputs",
    "only_positive": "--claim domain=1.402e-45:inf",
    "cancels": "--claim max_absolute=8e-08",
    "above_one": "--claim domain=-inf:8.8",
    "below_zero": "--claim domain=-18:inf",
    "not_in_place": "--claim in_place=off",
    "needs_alignment": "--claim alignment=32",
    "reads_input": "--claim overread=32",
    "reads_output": "--claim output_overread=32",
    "no_maximum": "--claim domain=-100:100",
    "sloppy": None,
    "wrong_zero": None,
    "blends_output": None,
}


def test_a_failure_prints_the_claim_under_which_it_passes(ulpbench, choices):
    def verify(variants, *more, status):
        chosen = [f"--variant={variant}" for variant in variants]
        return ulpbench("verify", choices, "--shape=3x67", *chosen, *more, status=status)

    outcome = verify(REMEDIES, status=1)
    printed = {each["variant"]: each["failure"].get("passes_with") for each in outcome.results}
    assert printed == REMEDIES
    assert "     passes with: --claim no_nan\n" in outcome.stdout
    for variant, words in printed.items():
        if words:
            verify([variant], *shlex.split(words), status=0)


def test_a_row_that_keeps_no_input_suggests_no_domain(ulpbench):
    x = ulpbench.save("x.npy", np.zeros((3, 1), "f4"))
    y = ulpbench.save("y.npy", np.array([[NAN], [NAN], [1]], "f4"))
    call = ["--op=attention_softmax", "--param=causal=1", f"--input={x}", f"--output={y}"]
    (result,) = ulpbench("judge", *call, "--claim=max_ulp=1", status=1).results
    assert "passes_with" not in result["failure"]


def test_one_hole_is_no_edge_of_a_domain(ulpbench, choices):
    (result,) = ulpbench("verify", choices, "--variant=one_hole", "--shape=9999", status=1).results
    assert "passes_with" not in result["failure"]


@pytest.mark.parametrize(
    ("variant", "bytes_read", "says"),
    [("blends_output", 32, "wrote past the end of y"), ("reads_output", 16, "past the end of y")],
)
def test_an_overread_has_its_limits(ulpbench, choices, variant, bytes_read, says):
    call = [f"--variant={variant}", "--shape=5", f"--claim=output_overread={bytes_read}"]
    (result,) = ulpbench("verify", choices, *call, status=1).results
    assert says in result["reason"]
    again = ulpbench(*shlex.split(result["failure"]["replay"])[1:], status=1)
    assert says in again.stdout


def test_a_sweep_finds_steps_within_runs_and_between_them(release, choices):
    call = ["--variant=steps_back", "--exhaustive", "--shard=1/254", "--claim=max_ulp=8"]
    (result,) = release("verify", choices, *call).results
    steps = {"count": 2, "first": "-0x1.01p+0", "largest": "-0x1.01p+0"}
    assert result["backward_steps"].items() >= steps.items()
    assert "steps backwards 2 times, first after -1.00390625" in result["notes"][0]


@pytest.mark.parametrize(
    "word", ["flushes_inputs", "no_nan", "output_overread=16", "max_absolute=1e-09"]
)
def test_the_gate_sees_a_new_excuse(ulpbench, choices, word):
    for name, words in (("strict", []), ("loose", [word])):
        ulpbench("list", choices, "--variant=plain", *options(*words), f"--json={name}.json")
    (result,) = ulpbench("gate", "strict.json", "loose.json", status=1).results
    assert word.split("=")[0] in result["reason"]
    ulpbench("gate", "loose.json", "strict.json")
    stored = json.loads((ulpbench.folder / "loose.json").read_text())["results"]
    ulpbench("report", "loose.json", "--json=again.json")
    assert json.loads((ulpbench.folder / "again.json").read_text())["results"] == stored


@pytest.mark.parametrize(("x", "words"), [(0, "is 1"), (np.nan, "is nan"), (-92, "is 0: this")])
def test_a_subnormal_result_is_told_the_true_answer(ulpbench, x, words):
    inputs = {"x": [x, 0], "max": [0]}
    outputs = {"y": [1e-40, 1], "sum": [1 + np.exp(x)]}
    files = [
        f"--{option}={ulpbench.save(f'{name}.npy', np.float32(values))}"
        for option, tensors in (("input", inputs), ("output", outputs))
        for name, values in tensors.items()
    ]
    call = ["judge", "--op=raddstoreexpminusmax", "--claim=max_ulp=2"]
    [result] = ulpbench(*call, *files, status=1).results
    assert words in result["reason"]
