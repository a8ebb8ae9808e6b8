"""Accepted failures and backward steps, in every format and across shards."""

import pytest

KNOWN = {"reason": "masks are <finite>", "date": "2027-03-01"}


def failed(reporter, **fields):
    failure = {"kind": "special_value", "replay": "ulpbench replay x", "passes_with": "--claim y"}
    return reporter.result(verdict="fail", reason="gave nan", failure=failure, **fields)


def shards(reporter, *results):
    return [
        reporter.save([each], f"{i}.json", shard={"index": i, "count": len(results), "job": "j"})
        for i, each in enumerate(results, 1)
    ]


def test_an_accepted_failure_is_shown_and_is_neither_a_pass_nor_a_failure(reporter):
    file = reporter.save([failed(reporter, accepted_failure=KNOWN)])
    lines = reporter.printed(file)
    assert "ACCEPTED avx2 softmax f32 default [native] gave nan" in lines
    assert "     accepted: masks are <finite> (until 2027-03-01)" in lines
    assert lines[-1].startswith("0 passed, 0 failed, 0 skipped, 1 accepted failure")
    reporter.write(file)
    assert "**ACCEPTED**" in reporter.text("md")
    assert "masks are &lt;finite&gt; (until 2027-03-01)" in reporter.text("html")
    (row,) = reporter.rows()
    assert (row["verdict"], row["accepted_failure.date"]) == ("fail", "2027-03-01")
    assert reporter.junit().get("failures") == "0"
    assert "passes with: --claim y" in reporter.junit().find(".//skipped").text
    assert reporter.merged()[0]["accepted_failure"] == KNOWN


@pytest.mark.parametrize("step", [1, -1])
def test_one_shards_accepted_failure_hides_no_other(reporter, step):
    accepted = failed(reporter, accepted_failure=KNOWN, failure_kinds=["special_value"])
    both = [accepted, failed(reporter, failure_kinds=["accuracy"])]
    reporter.write(*shards(reporter, *both[::step]), status=1)
    assert reporter.merged()[0]["failure_kinds"] == ["accuracy", "special_value"]


def test_shards_add_up_their_backward_steps(reporter):
    def stepping(count, first, largest, ulp):
        note = f"is not monotonic: it steps backwards {count} times, first after {first}, "
        note += f"and furthest after {largest}, by {ulp} ULP"
        steps = {"count": count, "first": float(first).hex(), "largest": float(largest).hex()}
        return reporter.result(backward_steps=steps | {"largest_ulp": ulp}, notes=[note])

    reporter.write(
        *shards(reporter, reporter.result(), stepping(2, 1, 8, 3), stepping(5, -2, 4, 1))
    )
    assert reporter.merged() == [stepping(7, -2, 8, 3)]
