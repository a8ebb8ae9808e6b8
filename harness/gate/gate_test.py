"""No verdict rests on close timings: kernels are far apart, or the threshold is huge."""

import json
import os
import platform
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from datetime import UTC, datetime, timedelta

import pytest
from testing import RELEASE, ROOT, Ulpbench

SOURCE = """
#include <math.h>
#include <ulpbench/backend.h>

static void repeat(const ulpb_call *call, int times, double factor) {
  size_t count = 1;
  for (uint32_t i = 0; i < call->inputs[0]->rank; i++) count *= call->inputs[0]->shape[i];
  const volatile float *x = call->inputs[0]->data;
  volatile float *y = call->outputs[0]->data;
  while (times--)
    for (size_t i = 0; i < count; i++) y[i] = exp(x[i]) * factor;
}
static inline int is_masked(const ulpb_call *call) {
  for (size_t i = 0; i < 400; i++) if (isinf(((float *)call->inputs[0]->data)[i])) return 1;
  return 0;
}
static void steady(const ulpb_call *call) { repeat(call, 1, 1); }
static void changed(const ulpb_call *call) { repeat(call, TIMES, 1 + ERROR * 0x1p-24); }
static const char *prepare(const ulpb_call *call, size_t *scratch) { return REFUSAL; }

static const ulpb_claim USUAL = {sizeof USUAL, ULPB_BOUNDED_DOMAIN, 16, -80, 80};
static const ulpb_claim CLAIM = {sizeof CLAIM, ULPB_BOUNDED_DOMAIN | FLAGS, BOUND, LEAST, MOST,
                                 .overread = OVERREAD};
static const ulpb_kernel ROWS[] = {{"exp", "f32", "steady", 0, &USUAL, steady},
                                   {"exp", "f32", NAME, 0, &CLAIM, changed, prepare}};
ULPB_EXPORT(ROWS);
"""
USUAL = {"TIMES": 1, "ERROR": 0, "REFUSAL": 0, "FLAGS": 0, "BOUND": 16, "LEAST": -80}
USUAL |= {"MOST": 80, "OVERREAD": 0, "NAME": '"changed"'}
SHAPE = ("--shape", "2x200")
LENIENT = (*SHAPE, "--threshold", 200)
FOREIGN = "neon" if platform.machine() == "x86_64" else "hvx"  # Bochs does not count


def backend(ulpbench, name, **changes):
    settings = (f"-D{key}={value}" for key, value in (USUAL | changes).items())
    return ulpbench.compile(name, SOURCE, *settings)


def gate(ulpbench, *options, status, **changes):
    old, new = backend(ulpbench, "old"), backend(ulpbench, "new", **changes)
    return ulpbench("gate", old, new, *LENIENT, *options, status=status)


def failures(outcome):
    return {(r["variant"], r["check"]) for r in outcome.results if r["verdict"] == "fail"}


def in_days(days):
    return f"{datetime.now(UTC) + timedelta(days):%F}"


def stored(ulpbench, name, *results, **fields):
    usual = {"kind": "bench", "backend": "b", "op": "exp", "types": "f32", "variant": "default"}
    usual |= {"execution": "emulated", "verdict": "pass", "shape": "8", "count_unit": "packets"}
    usual |= {"count": 1000, "max_ulp": 1.0, "mean_ulp": 0.25, "problems": 1}
    document = {"format": 1, "complete": True, "results": [usual | each for each in results]}
    (ulpbench.folder / name).write_text(json.dumps(document | fields))
    return name


def gate_stored(ulpbench, before, after, *options, status):
    files = stored(ulpbench, "old.json", before), stored(ulpbench, "new.json", after)
    return ulpbench("gate", *files, *options, status=status)


def test_a_slower_kernel_is_named_in_every_format(ulpbench):
    outputs = [f"--output=gate.{extension}" for extension in ("md", "xml", "html", "csv")]
    outcome = gate(ulpbench, *outputs, TIMES=12, status=1)
    assert failures(outcome) == {("changed", "time")}
    slow, masked = [r for r in outcome.results if r["verdict"] == "fail"]
    assert (slow["input"], masked["input"]) == ("normal", "masked")
    assert 3 < slow["ratio_low"] <= slow["ratio"] <= slow["ratio_high"]
    assert (slow["base"], slow["backend"]) == ("old", "new") and slow["processes"] >= 6
    assert ElementTree.parse(ulpbench.folder / "gate.xml").getroot().get("failures") == "2"
    for extension in ("md", "html", "csv"):
        assert "more time" in (ulpbench.folder / f"gate.{extension}").read_text()


def test_masked_input_is_timed(release):
    outcome = gate(release, "--variant=changed", TIMES="is_masked(call) ? 30 : 1", status=1)
    assert [r["input"] for r in outcome.results if r["verdict"] == "fail"] == ["masked"]


def test_a_faster_kernel_passes(ulpbench):
    old, new = backend(ulpbench, "old", TIMES=12), backend(ulpbench, "new")
    results = ulpbench("gate", old, new, *SHAPE, "--variant", "changed").results
    assert [r["check"] for r in results] == ["accuracy", "time", "time"] and results[1][
        "ratio"
    ] < 0.5


@pytest.mark.parametrize(
    ("changes", "check", "words"),
    [
        ({"ERROR": 4}, "accuracy", "largest error rose"),
        ({"ERROR": 400}, "verify", "replay"),
        ({"NAME": '"other"'}, "presence", "has disappeared"),
        ({"REFUSAL": '"not today"'}, "presence", "became a skip: refused: not today"),
        ({"BOUND": 17}, "claim", "raises max_ulp from 16 to 17"),
        ({"LEAST": -70}, "claim", "narrows its domain"),
        ({"MOST": 79.99999}, "claim", "narrows its domain to [-80, 79.99999]"),
        ({"OVERREAD": 8}, "claim", "raises overread from 0 to 8"),
        ({"FLAGS": "ULPB_FLUSHES_SUBNORMALS"}, "claim", "adds flushes_subnormals"),
    ],
)
def test_other_regressions(ulpbench, changes, check, words):
    outcome = gate(ulpbench, status=1, **changes)
    assert failures(outcome) == {("changed", check)} and words in outcome.stdout


def test_a_tighter_claim_passes(ulpbench):
    gate(ulpbench, BOUND=2, LEAST=-85, FLAGS="ULPB_IN_PLACE", status=0)


def test_the_only_selected_kernel_may_disappear(ulpbench):
    outcome = gate(ulpbench, "--variant", "changed", NAME='"other"', status=1)
    assert failures(outcome) == {("changed", "presence")}


def test_a_selector_may_match_only_one_side(ulpbench):
    variants = [f"--variant={name}" for name in ("steady", "changed", "other")]
    outcome = gate(ulpbench, *variants, NAME='"other"', status=1)
    assert failures(outcome) == {("changed", "presence")}


def test_selectors_are_held_to_stored_results(ulpbench):
    files = stored(ulpbench, "old.json", {}), stored(ulpbench, "new.json", {})
    ulpbench("gate", *files, "--variant=default", "--op=exp")
    assert "'defualt'" in ulpbench.refuses("gate", *files, "--variant=default", "--variant=defualt")
    assert "--op rmax" in ulpbench.refuses("gate", *files, "--op=exp", "--op=rmax")


def test_shapes_from_a_pipe_are_read_once(ulpbench):
    library = backend(ulpbench, "same")
    options = "--shapes=/dev/stdin", "--variant=steady", "--threshold=200"
    results = ulpbench("gate", library, library, *options, input="2x200").results
    assert [(r["check"], r["shape"]) for r in results] == [
        (c, "2x200") for c in ("accuracy", "time", "time")
    ]


def test_rounding_is_told_once(ulpbench):
    selection = ["--op=exp", "--types=f32", "--variant=default"]
    doubles = ulpbench.save("x.npy", [0.1, 0.2])
    outcome = ulpbench("gate", "scalar", "scalar", *selection, f"--input={doubles}", status=None)
    assert outcome.stderr.count("rounded to f32") == 1


def test_folders_pair_by_name(ulpbench):
    for folder in ("old", "new"):
        (ulpbench.folder / folder).mkdir()
        backend(ulpbench, f"{folder}/same")
    backend(ulpbench, "old/lost")
    backend(ulpbench, "new/added", TIMES=12)
    results = ulpbench("gate", "old", "new", *LENIENT, status=1).results
    assert {(r["backend"], r["check"], r["verdict"]) for r in results} == {
        ("same", "accuracy", "pass"),
        ("same", "time", "pass"),
        ("added", "verify", "pass"),
        ("lost", "presence", "fail"),
    }
    ulpbench("gate", "old", "new", "--backend", "same", *LENIENT)
    ulpbench("gate", "old", "new/same.so", *LENIENT)


def test_bare_functions_keep_the_libraries_beside_them(ulpbench):
    work = "#include <math.h>\nfloat work(float x) { volatile float in = x, y;"
    work += "for (int i = 0; i < TIMES; i++) y = exp(in); return y; }"
    front = "float work(float); float my_exp(float x) { return work(x); }"
    for folder, times in (("old", 1), ("new", 20)):
        (ulpbench.folder / folder).mkdir()
        ulpbench.compile(f"{folder}/libwork", work, f"-DTIMES={times}")
        links = f"-L{ulpbench.folder / folder}", "-lwork", "-Wl,-rpath,$ORIGIN"
        ulpbench.compile(f"{folder}/front", front, *links)
    sides = "old/front.so:my_exp", "new/front.so:my_exp"
    outcome = ulpbench("gate", *sides, "--signature", "scalar", *LENIENT, status=1)
    assert failures(outcome) == {("default", "time")}


def test_emulated_kernels_are_counted_and_never_timed(ulpbench):
    selection = ("--op", "rmax", "--types", "f32", "--variant", "default", *SHAPE)
    results = ulpbench("gate", FOREIGN, FOREIGN, *selection, "--threshold", 0).results
    assert [(r["check"], r.get("ratio")) for r in results] == [("accuracy", None)] + [
        ("count", 1)
    ] * 4
    ulpbench("bench", "--backend", FOREIGN, *selection, "--json", "old.json")
    document = json.loads((ulpbench.folder / "old.json").read_text())
    document["results"][0]["count"] -= 1
    (ulpbench.folder / "old.json").write_text(json.dumps(document))
    outcome = ulpbench("gate", "old.json", FOREIGN, *selection, "--threshold", 0, status=1)
    assert failures(outcome) == {("default", "count")}


@pytest.mark.parametrize("command", ["verify", "bench"])
def test_stored_results_gate_accuracy_but_not_time(ulpbench, command):
    ulpbench(command, "--backend", backend(ulpbench, "old"), *SHAPE, "--json", "old.json")
    outcome = ulpbench("gate", "old.json", backend(ulpbench, "slow", TIMES=12), *SHAPE)
    assert "time was not gated" in outcome.stdout
    outcome = ulpbench("gate", "old.json", backend(ulpbench, "rough", ERROR=4), *SHAPE, status=1)
    assert failures(outcome) == {("changed", "accuracy")}


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ({"count": 1030}, 0),
        ({"count": 1031}, 1),
        ({"max_ulp": 1.05}, 0),
        ({"max_ulp": 1.1}, 1),
        ({"mean_ulp": 0.3}, 1),
        ({"verdict": "skip", "reason": "no emulator"}, 1),
        ({"max_ulp": None, "elements": 8}, 1),
        ({"max_ulp": None}, 3),
        ({"count": None}, 3),
        ({"problems": 2}, 3),
        ({"verdict": "inconclusive", "reason": "interrupted"}, 3),
        ({"shape": "9"}, 2),
    ],
)
def test_two_stored_files(ulpbench, after, status):
    gate_stored(ulpbench, {}, after, status=status)


VERIFIED = {"kind": "verify", "count": None}
NO_LOG = {"op": "", "types": "", "variant": "", "shape": None} | {"reason": "no log"}


def skip(code, **fields):
    return {"verdict": "skip", "reason": "why", "reason_code": code} | fields


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([skip("unavailable", **NO_LOG)], None, 3),
        ([skip("unavailable", **NO_LOG)], [{}], 3),
        ([skip("unavailable", shape=None)], [{}], 3),
        ([skip("unavailable"), {"shape": "9"}], None, 3),
        ([skip("unavailable", variant="other")], [{"variant": "other"}], 3),
        ([skip("not_applicable")], None, 3),
        ([skip("not_applicable"), {"shape": "9"}], None, 0),
        ([skip("unsupported")], None, 0),
        ([skip("unsupported", variant="qfloat")], None, 0),
        ([skip("unsupported", variant="qfloat")], [], 1),
        ([{}], [{"shape": "9"}], 3),
        ([{"verdict": "inconclusive"}], [{}], 3),
        ([{"verdict": "fail"}], [{}], 3),
        ([{}], [{}, {"count": 2000}], 1),
    ],
)
def test_a_check_that_could_not_run_is_no_pass(ulpbench, before, after, status):
    old = stored(ulpbench, "old.json", VERIFIED, *before)
    new = stored(ulpbench, "new.json", VERIFIED, *(before if after is None else after))
    verdicts = {r["verdict"] for r in ulpbench("gate", old, new, status=status).results}
    assert verdicts >= {"pass", {0: "skip", 1: "fail", 3: "inconclusive"}[status]}


def test_an_emulator_that_logs_nothing(ulpbench):
    name = "qemu-aarch64" if FOREIGN == "neon" else "qemu-hexagon"
    wrapper = ulpbench.folder / name
    hides_log = 'for word; do shift; set -- "$@" "${word/#\\/proc\\/*//dev/null}"; done'
    wrapper.write_text(f'#!/bin/bash\n{hides_log}\nexec {shutil.which(name)} "$@"\n')
    wrapper.chmod(0o755)
    environment = os.environ | {"PATH": f"{ulpbench.folder}:{os.environ['PATH']}"}
    selection = "--op=rmax", "--types=f32", "--variant=default", "--shape=8"
    outcome = ulpbench("gate", FOREIGN, FOREIGN, *selection, env=environment, status=3)
    assert "the count check could not run" in outcome.stdout


def test_a_domain_of_the_first_release_is_rounded(ulpbench):
    def claim(limit):
        return {"claim": {"exact_domain": f"[0, {limit}]"}}

    rounded = {"claim": {"domain": "[0, 88.7228]"}}
    gate_stored(ulpbench, rounded, claim(88.72276), status=0)
    gate_stored(ulpbench, rounded, claim(88.72), status=1)
    gate_stored(ulpbench, claim(88.72283), claim(88.72276), status=1)


def in_parts(short=60, y=2, sample="1", short_sample="2"):
    part = {"output": "y", "inputs": "wide", "lines": 900, "elements": 9000, "mean_ulp": 1}
    parts = [part | {"length": 16, "max_ulp": short, "sample": short_sample}]
    outputs = [{"name": "y", "elements": 9, "max_ulp": y}]
    return {"max_ulp": 5000, "sample": sample, "outputs": outputs, "parts": parts}


@pytest.mark.parametrize(
    ("changes", "keys", "status", "part"),
    [
        ({"short": 64}, None, 0, None),
        ({"short": 80}, None, 1, "y, rows up to 16, wide inputs"),
        ({"y": 2.2}, None, 1, "y"),
        ({"sample": "9"}, None, 3, None),
        ({"sample": "9", "short": 80}, None, 1, "y, rows up to 16, wide inputs"),
        ({"sample": "9", "short": 80, "short_sample": "9"}, None, 3, None),
        ({"short": 80}, "up_to = 80", 0, "y, rows up to 16, wide inputs"),
        ({"short": 80, "y": 7}, "up_to = 10", 1, "y, rows up to 16, wide inputs"),
        ({"short": 80, "y": 7}, "up_to = 99\npart = *wide*", 1, "y"),
    ],
)
def test_the_part_that_grew_is_named(ulpbench, changes, keys, status, part):
    if keys:
        policy = f"[accept]\ncheck = accuracy\n{keys}\nuntil = {in_days(9)}"
        (ulpbench.folder / "ulpbench-gate.ini").write_text(policy)
    outcome = gate_stored(ulpbench, in_parts(), in_parts(**changes), status=status)
    assert outcome.results[0].get("part") == part


SOFTMAX = """
#include <math.h>
#include <stddef.h>
static void row(const float *x, float *y, size_t n) {
  float max = -INFINITY, sums[8] = {0};
  int masked = 0;
  for (size_t i = 0; i < n; i++) max = x[i] > max ? x[i] : max, masked |= x[i] == -INFINITY;
  for (size_t i = 0; i < n; i++) {
    const float d = x[i] - max;
    sums[i % LANES] += y[i] = ROUGH ? exp2f(d * 1.44269504f) : expf(d);
  }
  for (size_t i = 1; i < 8; i++) sums[0] += sums[i];
  for (size_t i = 0; i < n; i++) y[i] /= sums[0];
}
void softmax(const float *x, float *y, size_t rows, size_t n) {
  for (size_t i = 0; i < rows; i++) row(x + i * n, y + i * n, n);
}
"""


@pytest.mark.parametrize(
    ("lanes", "rough", "part"),
    [(1, "n<=16", "rows up to 16"), (1, "masked", "masked"), (8, 0, None)],
)
def test_real_changes_to_a_softmax(release, lanes, rough, part):
    for name, flags in {"old": (1, 0), "new": (lanes, rough)}.items():
        library = release.compile(name, SOFTMAX, f"-DLANES={flags[0]}", f"-DROUGH={flags[1]}")
        shapes = "--shape=1500x10", "--shape=1x1000"
        release("verify", f"--backend={library}:softmax", *shapes, f"--json={name}.json")
    results = release("gate", "old.json", "new.json", status=int(bool(part))).results
    assert part is None or part in results[0]["part"]


RADDSTORE = """
#include <math.h>
#include <ulpbench/backend.h>
static void run(const ulpb_call *call) {
  const float *x = call->inputs[0]->data, *max = call->inputs[1]->data;
  float *y = call->outputs[0]->data, sum = 0;
  for (size_t i = 0; i < call->inputs[0]->shape[1]; i++) {
    const double term = exp((double)x[i] - *max);
    y[i] = term < 0x1p-126 ? 0 : term * (1 + ERROR * 0x1p-24);
    sum += (float)term;
  }
  *(float *)call->outputs[1]->data = sum;
}
static const ulpb_kernel ROWS[] = {{"raddstoreexpminusmax", "f32", "default", 0, 0, run}};
ULPB_EXPORT(ROWS);
"""


def test_one_output_does_not_hide_another(release):
    for name, error in {"old": 1, "new": 6}.items():
        library = release.compile(name, RADDSTORE, f"-DERROR={error}")
        release("verify", f"--backend={library}", "--shape=1x3000", f"--json={name}.json")
    [result] = release("gate", "old.json", "new.json", status=1).results
    assert result["part"].split(",")[0] == "y"


def test_a_running_sum_may_change_its_order(ulpbench):
    def kernel(short, long, whole=5000):
        part = {"output": "y", "inputs": "ties", "lines": 900}
        parts = [part | {"length": 4, "max_ulp": short}, part | {"length": 4096, "max_ulp": long}]
        return {"max_ulp": whole, "parts": parts}

    gate_stored(ulpbench, kernel(9, 900), kernel(9, 1200), status=0)
    gate_stored(ulpbench, kernel(9, 900), kernel(9, 2000), status=1)
    gate_stored(ulpbench, kernel(9, 900), kernel(12, 900), status=1)
    gate_stored(ulpbench, kernel(9, 900, whole=900), kernel(9, 960, whole=960), status=1)


def test_pick_passes_over_a_kernel_that_failed_on_another_shape(ulpbench):
    wrong_on_one = "(call->inputs[0]->shape[0] == 9 ? 400 : 0)"
    library = backend(ulpbench, "mine", ERROR=wrong_on_one)
    options = f"--backend={library}", "--shape=8", "--shape=9", "--max-ulp=1000"
    outcome = ulpbench("pick", *options)
    assert [r["variant"] for r in outcome.results] == ["steady", "steady"]
    assert "changed cannot be chosen" in outcome.stdout
    outcome = ulpbench("pick", *options, "--variant=changed", status=1)
    assert [r["verdict"] for r in outcome.results] == ["fail", "fail"]


def test_thresholds_by_operation(ulpbench):
    policy = ulpbench.folder / "ulpbench-gate.ini"
    policy.write_bytes(b"\xef\xbb\xbf[Thresholds]\r\nDefault = 1\r\nEXP = 12 % # noisy\r\n")
    gate_stored(ulpbench, {}, {"count": 1100}, "--threshold", 2, status=0)
    other = {"op": "rmax"}
    gate_stored(ulpbench, other, other | {"count": 1015}, status=1)
    gate_stored(ulpbench, other, other | {"count": 1015}, "--threshold", 2, status=0)
    policy.write_bytes(b"# Saved with CR\r[accuracy]\rexp = 50\r")
    gate_stored(ulpbench, {}, {"max_ulp": 1.4}, status=0)


@pytest.mark.parametrize(
    ("keys", "days", "after", "status"),
    [
        ("check = count\nup_to = 10", 9, {"count": 1100}, 0),
        ("check = count\nup_to = 10", 9, {"count": 1101}, 1),
        ("check = count\nup_to = 10", -1, {"count": 1100}, 1),
        ("check = count\nup_to = 10\nvariant = p5_*", 9, {"count": 1100}, 1),
        ("check = count\nup_to = 10", 9, {"max_ulp": 2}, 1),
        ("Check = Accuracy\nup_to = 2 ULP\nop = E*", 9, {"max_ulp": 2}, 0),
        ("check = accuracy\nup_to = 2", 9, {"max_ulp": 2.1}, 1),
        ("check = presence", 9, {"variant": "renamed"}, 0),
    ],
)
def test_an_acceptance_has_a_scope_a_size_and_an_end(ulpbench, keys, days, after, status):
    (ulpbench.folder / "mine.ini").write_text(f"[accept Why]\n{keys}\nuntil = {in_days(days)}")
    outcome = gate_stored(ulpbench, {}, after, "--policy", "mine.ini", status=status)
    assert any(r.get("accepted") for r in outcome.results) == (status == 0)
    assert ("[accept Why] expired" in outcome.stdout) == (days < 0)


def test_an_accepted_slowdown(ulpbench):
    policy = f"[accept safer]\ncheck = time\nvariant = changed\nup_to = 9000\nuntil = {in_days(9)}"
    (ulpbench.folder / "ulpbench-gate.ini").write_text(policy)
    results = gate(ulpbench, TIMES=12, status=0).results
    assert [r["variant"] for r in results if r.get("accepted")] == ["changed"] * 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("nonsense", "nonsense"),
        ("[limits]", "unknown section"),
        ("[thresholds]\nsoftmux = 3", "no operation 'softmux'"),
        ("[thresholds]\nexp = -3", "takes a percentage"),
        ("[accept]\ncheck = verify", "needs a check"),
        ("[accept]\ncheck = time", "needs up_to"),
        ("[accept]\ncheck = claim\nuntil = 2999-01-01", "at most 90 days"),
        ("[accept]\nvarient = x", "unknown key 'varient'"),
        ("[accept]\nop = exp\n[accept]\nop = rmax", "two sections"),
    ],
)
def test_a_wrong_policy(ulpbench, text, words):
    (ulpbench.folder / "ulpbench-gate.ini").write_text(text)
    assert words in ulpbench.refuses("gate", "scalar", "scalar")


def test_wrong_calls(ulpbench):
    for words, arguments in {
        "BASE and a CANDIDATE": [],
        "percentage": ["scalar", "--threshold", "nan"],
        "format": ["scalar", "--output", "gate.pdf"],
        "No such file": ["scalar", "--policy", "absent.ini"],
        "no kernel": ["scalar", "--variant", "absent"],
        "neither side": ["scalar", "--backend", "absent"],
        "part of a run": [stored(ulpbench, "part.json", {}, complete=False)],
        "--seed 5": [stored(ulpbench, "seed.json", {}, seed=5)],
        "results of gate": [stored(ulpbench, "gate.json", {"kind": "gate"})],
    }.items():
        assert words in ulpbench.refuses("gate", "scalar", *arguments)


def test_compare_py_reads_the_export(ulpbench):
    for name, times in (("old", 1), ("new", 12)):
        library = backend(ulpbench, name, TIMES=times)
        ulpbench("bench", "--backend", library, *SHAPE, "--benchmark-json", f"{name}.json")
    compare = ["/usr/bin/python3", "/usr/share/benchmark/compare.py", "-d", "both.json"]
    subprocess.run(
        [*compare, "benchmarks", "old.json", "new.json"], cwd=ulpbench.folder, check=True
    )
    rows = {row["name"]: row for row in json.loads((ulpbench.folder / "both.json").read_text())}
    assert rows["exp/f32/changed/normal/2x200"]["utest"]["time_pvalue"] < 0.01
    assert rows["exp/f32/changed/normal/2x200_median"]["measurements"][0]["time"] > 2


def test_the_script_gates_a_tree_against_a_revision(tmp_path):
    """In a small repository whose build only copies a backend."""
    library = tmp_path / "mine.so"
    (tmp_path / "scripts").mkdir()
    (tmp_path / "harness").mkdir()
    for name in (
        "scripts/gate",
        "scripts/build-backends",
        "scripts/common.sh",
        "harness/version.h",
    ):
        shutil.copy(ROOT / name, tmp_path / name)
    for name, text in {
        ".gitignore": "out",
        ".gn": 'buildconfig = "//config.gn"',
        "config.gn": 'set_default_toolchain("//:tools")',
        "BUILD.gn": 'toolchain("tools") { tool("stamp") { command = "touch {{output}}" } '
        'tool("copy") { command = "cp {{source}} {{output}}" } } '
        'copy("mine") { sources = ["mine.so"] outputs = ["$root_build_dir/backends/mine.so"] }',
    }.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "out" / "release").mkdir(parents=True)
    (tmp_path / "out" / "release" / "ulpbench").symlink_to(RELEASE / "ulpbench")

    def run(*words):
        return subprocess.run(list(map(str, words)), cwd=tmp_path, capture_output=True, text=True)

    builder = Ulpbench(RELEASE / "ulpbench", tmp_path)
    backend(builder, library.stem)
    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "Base")
    backend(builder, library.stem, BOUND=17)
    done = run("scripts/gate", "HEAD", *LENIENT)
    assert done.returncode == 1 and "from 16 to 17" in done.stdout, done.stderr
    assert run("git", "status", "--short").stdout == " M mine.so\n"
    assert run("scripts/gate", "absent").returncode == 2


def test_a_rounded_domain_is_noted(ulpbench):
    exact = {"claim": {"exact_domain": "[0, 88.72276]"}}
    rounded = {"claim": {"domain": "[0, 88.7228]"}}
    assert "six digits" in gate_stored(ulpbench, rounded, exact, status=0).stdout
    assert "six digits" not in gate_stored(ulpbench, exact, exact, status=0).stdout
