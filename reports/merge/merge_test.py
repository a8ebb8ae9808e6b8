"""Shards merge to the result of one run."""

import pytest


def save_shards(reporter, *parts, count=None, job="j"):
    shard = {"count": count or len(parts), "job": job}
    return [
        reporter.save(results, f"{job}{index}.json", shard=shard | {"index": index})
        for index, results in enumerate(parts, 1)
    ]


def merge(reporter, *parts):
    """Joins one result of each shard, which the order of the files must not change."""
    files = save_shards(reporter, *([reporter.result(**part)] for part in parts), [])
    reporter.write(*files, status=None)
    [result] = reporter.merged()
    reporter.write(*reversed(files), files[0], status=None)
    assert reporter.merged() == [result]
    return result


def bins(position, value, pairs):
    return [{position: x, value: y} if y is not None else {position: x} for x, y in pairs.items()]


def test_figures_of_the_operation(reporter):
    parts = [{"figures": {"a": 1, "b": 4}}, {}, {"figures": {"b": 2, "c": 3}}]
    assert merge(reporter, *parts)["figures"] == {"a": 1, "b": 4, "c": 3}


def test_figures(reporter):
    first = {"problems": 2, "elements": 10, "mean_ulp": 1, "max_ulp": 3, "worst": {"order": 8}}
    first |= {"histogram": [{"up_to_ulp": 1, "count": 9}, {"count": 1}], "notes": ["a"]}
    first |= {"error_by_input": bins("input", "max_ulp", {-1: 3, 2: 1, 5: None})}
    first |= {"error_by_length": bins("length", "max_ulp", {4: 3}), "budget_used": 0.25}
    second = {"problems": 3, "elements": 30, "mean_ulp": 0.2, "max_ulp": 3, "worst": {"order": 5}}
    second |= {"histogram": [{"up_to_ulp": 1, "count": 28}, {"count": 2}], "notes": ["b", "a"]}
    second |= {"error_by_input": bins("input", "max_ulp", {-4: 1, 2: 3, 5: 1}), "flushed": 4}
    second |= {"error_by_length": bins("length", "max_ulp", {2: 1, 4: 2}), "budget_used": 0.5}
    refused = {"verdict": "skip", "reason": "refused: no", "max_ulp": None, "refused": 6}
    assert merge(reporter, refused, first, second) == reporter.result(
        problems=5,
        elements=40,
        flushed=4,
        refused=6,
        mean_ulp=0.4,
        max_ulp=3,
        worst={"order": 5},
        budget_used=0.5,
        notes=["a", "b"],
        histogram=[{"up_to_ulp": 1, "count": 37}, {"count": 3}],
        error_by_input=bins("input", "max_ulp", {-4: 1, -1: 3, 2: 3, 5: None}),
        error_by_length=bins("length", "max_ulp", {2: 1, 4: 3}),
    )


def test_an_infinite_error_is_the_largest(reporter):
    infinite = {"elements": 1, "max_ulp": None, "worst": {"order": 9}}
    result = merge(reporter, {"elements": 1, "worst": {"order": 1}}, infinite)
    assert "max_ulp" not in result and result["worst"] == {"order": 9}


@pytest.mark.parametrize(
    ("weaker", "stronger"),
    [
        (("skip", "no element lies in its domain"), ("skip", "refused: no")),
        (("skip", "takes only the last axis"), ("pass", None)),
        (("pass", None), ("skip", "the emulator is missing")),
        (("skip", "the emulator is missing"), ("fail", "is off")),
    ],
)
def test_verdicts(reporter, weaker, stronger):
    parts = [{"verdict": verdict, "reason": reason} for verdict, reason in (weaker, stronger)]
    for ordered in (parts, parts[::-1]):
        result = merge(reporter, *ordered)
        assert (result["verdict"], result.get("reason")) == stronger


def test_the_earliest_failure_is_kept(reporter):
    parts = [{"verdict": "fail", "reason": str(i), "failure": {"order": i}} for i in (7, 2, 4)]
    result = merge(reporter, *parts)
    assert (result["reason"], result["failure"]) == ("2", {"order": 2})


def test_different_results_and_jobs_stay_apart(reporter):
    others = [{"params": "scale=2"}, {"vector_bits": 256}, {"axis": 0}, {"kind": "judge"}]
    files = save_shards(reporter, [reporter.result()], [reporter.result(**each) for each in others])
    reporter.write(*files, *save_shards(reporter, [reporter.result()], job="k"))
    assert len(reporter.merged()) == 6


def test_bench_results_stay_whole(reporter):
    skip = reporter.result(kind="bench", verdict="skip", reason="built, never run")
    a, b = reporter.timed("a", 1, 1, elements=5), reporter.timed("b", 2, 1, elements=5)
    reporter.write(*save_shards(reporter, [a, skip], [b, skip]))
    assert reporter.merged() == [a, skip, b]


def test_missing_shards_are_named(reporter):
    files = save_shards(reporter, *[[reporter.result()]] * 5, count=10**9)
    message = reporter.write(files[4], files[1], files[1], status=2)
    assert "shards 1, 3, 4, 6 to 1000000000 of 1000000000 are missing" in message


def test_a_finished_copy_of_a_shard_replaces_an_interrupted_one(reporter):
    [finished] = save_shards(reporter, [reporter.result()])
    shard = {"index": 1, "count": 1, "job": "j"}
    reporter.write(reporter.save([], complete=False, shard=shard), finished)
    assert reporter.merged() == [reporter.result()]


def test_codes_decide_and_not_words(reporter):
    skip = {"verdict": "skip", "max_ulp": None}
    assert (
        merge(reporter, {}, skip | {"reason": "no", "reason_code": "refused"})["verdict"] == "pass"
    )
    broken = skip | {"reason": "refused to connect", "reason_code": "unavailable"}
    assert merge(reporter, {}, broken)["verdict"] == "skip"


def test_parts_and_samples_add_up(reporter):
    def share(sample, elements, error, *more):
        figures = {"elements": elements, "max_ulp": error, "mean_ulp": error / 2}
        part = figures | {"output": "y", "length": 4, "inputs": "wide", "lines": elements // 4}
        parts = [part | {"sample": sample}, *more]
        return figures | {"sample": sample, "outputs": [figures | {"name": "y"}], "parts": parts}

    longer = {"output": "y", "length": 16, "inputs": "wide", "max_ulp": 1}
    joined = merge(reporter, share("f" * 16, 4, 8), share("3".zfill(16), 12, 4, longer))
    figures = {"elements": 16, "max_ulp": 8, "mean_ulp": 2.5}
    assert joined["sample"] == "2".zfill(16) and joined["outputs"] == [figures | {"name": "y"}]
    part = {"output": "y", "length": 4, "inputs": "wide", "lines": 4, "sample": joined["sample"]}
    assert joined["parts"] == [figures | part, longer]


@pytest.mark.parametrize("kind", ["verify", "bench"])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"build": "2"}, "shards 1 and 2 ran different builds of avx2"),
        ({"execution": "emulated"}, "ran natively in shard 1 and emulated in shard 2"),
        ({"backend": "b"}, "avx2 softmax f32 default is in shard 1 and missing from shard 2"),
    ],
)
def test_shards_must_have_run_the_same_code(reporter, kind, change, words):
    result = reporter.result(kind=kind, shape="8", build="1")
    assert words in reporter.write(*save_shards(reporter, [result], [result | change]), status=2)
    assert words in reporter.ulpbench.refuses("gate", "report.json", "report.json")


def test_a_second_try_hides_no_inconclusive_result(reporter):
    shard = {"index": 1, "count": 1, "job": "a"}
    files = [
        reporter.save([reporter.result(verdict=verdict)], f"{verdict}.json", shard=shard)
        for verdict in ("pass", "inconclusive")
    ]
    for order in files, files[::-1]:
        assert "1 inconclusive" in reporter.printed(*order, status=3)[-1]


def test_shards_that_skipped_everything_are_no_pass(reporter):
    skip = [reporter.result(verdict="skip", reason="refused: no")]
    assert "everything was skipped" in reporter.write(*save_shards(reporter, skip, skip), status=2)
