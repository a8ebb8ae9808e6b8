"""Hard inputs go out in a file, and outputs that were computed elsewhere come back."""

import json
import re
import shutil
import zipfile

import numpy as np
import pytest
from testing import RELEASE, Ulpbench

FILES = ["--input=x.npz", "--output=y.npz"]
SMALL = ["--shape=3x2", "--shape=4x37"]


def softmax(x, axis=-1, shifts=True):
    with np.errstate(all="ignore"):
        terms = np.exp(x - x.max(axis, keepdims=True) if shifts else x)
        return terms / terms.sum(axis, keepdims=True)


def make(ulpbench, *options):
    ulpbench("inputs", *options, "--output=x.npz")
    return dict(np.load(ulpbench.folder / "x.npz"))


def judge(ulpbench, outputs, *options, status=0):
    np.savez(ulpbench.folder / "y.npz", **outputs)
    [result] = ulpbench("judge", *FILES, *options, status=status).results
    return result


def each(function, tensors, **keywords):
    return {name: function(x, **keywords) for name, x in tensors.items()}


def test_a_softmax_that_keeps_its_maximum_fails_on_a_tiny_row(release):
    x = make(release, "--op=softmax", "--types=f32")
    assert 60 << 20 < (release.folder / "x.npz").stat().st_size <= 64 << 20
    lengths = {a.shape[1] for a in x.values()}
    assert lengths >= {*range(1, 1041), 50257, 1000003} and {a.ndim for a in x.values()} == {2}
    passed = judge(release, each(softmax, x), "--op=softmax")
    assert passed["problems"] == len(x) and "gives NaN on a row of only -inf" in passed["notes"]
    failure = judge(release, each(softmax, x, shifts=False), status=1)["failure"]
    assert len(failure["values"]) <= 2 and "maximum" in failure["cause"]
    name, place = failure["element"].rstrip("]").split("[")
    assert (x[name][int(place.split(",")[0])] == np.float32(failure["values"])).all()
    release("judge", *FILES, *failure["passes_with"].split())


# Those whose fault lies in values and shapes alone, by the options that reach it.
PLANTED = {
    "faulty --op=softmax": "short_index",
    "faulty --op=softmax --quick": "maximum_starts_at_zero maximum_skips_tail maximum_drops_nan "
    "sum_kept_between_rows sum_skips_lane masked_row_by_length clamped_exp",
    "faulty --op=log_softmax --quick": "log_term_lost rescales_minus_infinity",
    "faulty --op=log_softmax --types=bf16 --axis=1 --quick": "neighbours_maximum",
    "faulty --op=exp --quick": "no_overflow_guard underflows_to_minus_zero clamp_drops_nan",
    "faulty --op=min --quick": "broadcast_drops_nan",
    "faulty --op=div --types=s32 --claim=strided=off --quick": "divides_in_float",
    "faulty-textbook --op=layer_norm --quick": "one_pass_clamped mean_skips_tail",
    "faulty-textbook --op=attention_softmax --param=causal=1 --quick": "causal_across_heads",
}


@pytest.mark.parametrize("options", PLANTED)
def test_a_batch_finds_planted_faults(release, options):
    backend, *words = options.split()
    release("inputs", *words, "--output=x.safetensors")
    files = ["--input=x.safetensors", "--output=y.safetensors"]
    for variant in PLANTED[options].split():
        release("run", f"--backend={backend}", f"--variant={variant}", *files)
        assert release("judge", *files, status=None).status == 1, variant


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--op=raddstoreexpminusmax", ".x .max .y .sum"),
        ("--op=layer_norm --types=bf16 --param=epsilon=0.1", ".x .gamma .beta -"),
        ("--op=attention_softmax --shape=2x3x5:3x5:2x1x1", ".x .mask .sink -"),
        ("--op=softmax --types=f32:u8 --param=post=mul+sum --axis=0", ".x .post0 .earlier -"),
        ("--op=softmax_backward --types=f16", ".y .dy -"),
        ("--op=quantized_softmax --types=s8:s16", "- -"),
        ("--op=less", ".a .b -"),
    ],
)
def test_round_trip(ulpbench, options, names):
    x = make(ulpbench, *options.split(), *([] if "shape" in options else SMALL))
    ulpbench("run", "--backend=scalar", *FILES)
    y = np.load(ulpbench.folder / "y.npz")
    first = [name for name in (*x, *y) if name.startswith("0000_")]
    assert [name.removeprefix("0000_normal") or "-" for name in first] == names.split()
    [result] = ulpbench("judge", *FILES).results
    assert result["problems"] == len({name.split(".")[0] for name in x})


@pytest.mark.parametrize(("axis", "rank"), [(0, 2), (1, 3), (-3, 3)])
def test_lines_lie_along_the_axis(release, axis, rank):
    x = make(release, "--op=softmax", "--quick", f"--axis={axis}")
    assert {a.ndim for a in x.values()} == {rank}
    assert {a.shape[axis] for a in x.values()} >= set(range(1, 521))
    judge(release, each(softmax, x, axis=axis), f"--axis={axis % rank}")


def test_a_shape_that_fits_only_once_gets_rows_of_several_kinds(release):
    outcome = release("inputs", "--op=softmax", "--shape=800x800", "--quick", "--output=x.npz")
    [(left_out, calls)] = re.findall(r"(\d+) of (\d+) calls do not fit", outcome.stderr)
    assert int(left_out) == int(calls) - 1 > 40
    judge(release, each(softmax, np.load(release.folder / "x.npz"), shifts=False), status=1)


def test_a_16_bit_function_gets_every_value(ulpbench):
    x = make(ulpbench, "--op=tanh", "--types=f16", "--quick")
    [every] = [a for name, a in x.items() if name.endswith("every_value")]
    assert len(np.unique(every.view("u2"))) == 65536


def test_only_the_seed_changes_the_file(ulpbench):
    def contents(*options, zone="UTC"):
        ulpbench("inputs", "--op=exp", *SMALL, *options, "--output=x.npz", env={"TZ": zone})
        return (ulpbench.folder / "x.npz").read_bytes()

    assert contents() == contents(zone="NZST-12") != contents("--seed=2")


@pytest.fixture(scope="module")
def small_batch(tmp_path_factory):
    maker = Ulpbench(RELEASE / "ulpbench", tmp_path_factory.mktemp("batch"))
    make(maker, "--op=softmax", *SMALL)
    return maker.folder / "x.npz"


@pytest.fixture
def right(ulpbench, small_batch):
    """The outputs for x.npz."""
    return each(softmax, np.load(shutil.copy(small_batch, ulpbench.folder)))


def test_outputs_pair_by_name_and_extra_ones_are_named(ulpbench, right):
    renamed = {f"{name}.y": y for name, y in reversed(right.items())}
    result = judge(ulpbench, renamed | {"scratch": np.ones(2, "f4")})
    assert "1 tensor is the output of no call: scratch" in result["notes"]


def test_a_batch_with_gaps_never_passes(ulpbench, right):
    *others, last = right
    result = judge(ulpbench, {name: right[name] for name in others}, status=2)
    assert (result["verdict"], result["reason"]) == ("inconclusive", f"1 output is missing: {last}")
    reason = judge(ulpbench, right | {last: right[last].T}, status=2)["reason"]
    assert f"y.npz:{last} has the shape 37x4, where y needs 4x37" in reason
    assert (
        judge(ulpbench, right | {last: np.zeros(right[last].shape, "i8")}, status=2)["verdict"]
        != "pass"
    )
    failed = judge(ulpbench, {last: -right[last]}, "--verbose", status=1)
    assert all(name in failed["notes"][0] for name in others)
    np.savez(ulpbench.folder / "y.npz", *right.values())
    assert "outputs of no call: arr_0" in ulpbench("judge", *FILES, status=2).stderr


def test_one_convention_holds_across_tensors(ulpbench, right):
    x = np.load(ulpbench.folder / "x.npz")
    name = [name for name in right if name.endswith("masked_lines")][-1]
    right[name][np.isneginf(x[name]).all(axis=1)] = 0
    assert judge(ulpbench, right, status=1)["failure"]["kind"] == "inconsistent"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("judge --op=log_softmax", "made for softmax, not for log_softmax"),
        ("run --op=exp", "made for softmax, not for exp"),
        ("judge --axis=0", "made for axis -1, not for axis 0"),
        ("judge --types=f16", "made for inputs in f32"),
        ("judge --param=src_scale=2", "made for no parameters"),
        ("judge --output=y.npz", "one whole"),
        ("run --output=z.npz", "one --output"),
    ],
)
def test_options_must_agree_with_the_batch(ulpbench, right, words, cause):
    np.savez(ulpbench.folder / "y.npz", **right)
    assert cause in ulpbench.refuses(*words.split(), *FILES)


def test_parameters_agree_by_value(ulpbench):
    make(ulpbench, "--op=rms_norm", "--shape=2x3")
    ulpbench("run", "--backend=scalar", *FILES, "--param=epsilon=0.00001")
    assert "made for epsilon=1e-5" in ulpbench.refuses("judge", *FILES, "--param=epsilon=1e-6")


def test_inputs_that_were_tampered_with(ulpbench, right):
    np.savez(ulpbench.folder / "y.npz", **right)
    assert "both an input and" in ulpbench.refuses("judge", "--input=x.npz", "--output=./x.npz")
    with zipfile.ZipFile(ulpbench.folder / "x.npz", "a") as archive:
        made = json.loads(archive.comment)
        archive.comment = json.dumps(made | {"calls": "99"}).encode()
    assert "made with 99 calls" in ulpbench.refuses("judge", *FILES)
    with zipfile.ZipFile(ulpbench.folder / "x.npz", "a") as archive:
        archive.comment = json.dumps(made | {"axis": "sideways"}).encode()
    assert "damaged" in ulpbench.refuses("judge", *FILES)


def test_a_batch_of_ones_own(ulpbench):
    ones = np.ones((2, 3), "f4")
    x = {"h.1.gamma": ones[0], "h.1.x": -ones, "h.0": 2 * ones, "h.0.gamma": 3 * ones[0]}
    np.savez(ulpbench.folder / "x.npz", **x, ids=np.int32([1]))
    options = ["--op=rms_norm", "--param=epsilon=0"]
    ulpbench("run", "--backend=scalar", *options, *FILES)
    y = dict(np.load(ulpbench.folder / "y.npz"))
    assert {name: a[0, 0] for name, a in y.items()} == {"h.0": 3, "h.1": -1}
    judge(ulpbench, y, *options)
    y["h.1"][1, 2] = 1
    assert judge(ulpbench, y, *options, status=1)["failure"]["element"] == "h.1[1, 2]"
    np.savez(ulpbench.folder / "x.npz", **x, **{"h.2.x": ones})
    assert "lack the tensor 'h.2.gamma'" in ulpbench.refuses("judge", *options, *FILES)
    np.savez(ulpbench.folder / "x.npz", **x | {"h.0": ones.astype("f2")})
    assert "h.0 holds f16" in ulpbench.refuses("judge", *options, *FILES)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--op=exp --output=x.npy", "ends in .npz or .safetensors"),
        ("--op=exp --output=x.npz:x", "ends in .npz or .safetensors"),
        ("--op=quantized_softmax --output=x.npz", "give --types"),
        ("--op=rms_norm --axis=0 --output=x.npz", "last axis only"),
        ("--op=elu --param=alpha=-1 --output=x.npz", "alpha"),
        ("--op=softmax --shape=4096x4096 --output=x.npz", "limit of 64 MiB"),
    ],
)
def test_inputs_that_cannot_be_made(ulpbench, words, cause):
    assert cause in ulpbench.refuses("inputs", *words.split())
    assert not list(ulpbench.folder.iterdir())
