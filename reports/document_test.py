"""Result files open whole."""

import json
from pathlib import Path

FIRST_RELEASE = Path(__file__).with_name("first_release.json")  # a result of each command


def rewritten(reporter, document):
    (reporter.ulpbench.folder / "in.json").write_text(json.dumps(document))
    reporter.write("in.json", status=None)
    again = json.loads(reporter.text("json"))
    return {key: again.get(key) for key in document}


def test_a_file_of_the_first_release(reporter):
    document = json.loads(FIRST_RELEASE.read_text())
    assert rewritten(reporter, document) == document


def test_what_a_later_version_adds_survives(reporter):
    later = {"later": [1, {"a": "b\n"}]}
    document = json.loads(FIRST_RELEASE.read_text()) | later
    document["machine"] |= later
    for result in document["results"]:
        result |= later | {"parts": [{"output": "y", "sample": "f" * 16} | later]}
        for key in result.keys() & {"claim", "worst", "failure"}:
            result[key] |= later
    document["results"] += [
        reporter.result(kind="new", verdict="skip", reason_code="new", shape="[2, 3]"),
        *(reporter.result(shape=text) for text in ["scalar", "0x1", "1x5:4x1", "0x5:1x5", "1:1"]),
    ]
    assert rewritten(reporter, document) == document


def test_a_claim_with_no_bound_has_no_number(reporter):
    listed = reporter.result(kind="list", verdict=None, claim={"domain": "[-87, 88]"})
    assert reporter.printed(reporter.save([listed]))[4].endswith("textbook, on [-87, 88]")


def test_an_unknown_kind_counts_but_is_not_taken_for_verify(reporter):
    lines = reporter.printed(reporter.save([reporter.result(kind="verfy")]))
    assert "does not know its `kind`" in lines[-2] and lines[-1].startswith("1 passed")
    failed = reporter.result(kind="later", verdict="fail", reason="is off")
    assert "is off" in reporter.printed(reporter.save([failed]), status=1)[2]


def test_an_unknown_kind_leaves_the_gate_undecided(reporter):
    sound = reporter.result(op="exp")
    known = reporter.save([sound, reporter.result()], "known.json", seed=1)
    unknown = reporter.save([sound, reporter.result(kind="verfy")], "unknown.json", seed=1)
    for files in (known, unknown), (unknown, known), (unknown, unknown):
        assert "does not know the `kind`" in reporter.ulpbench("gate", *files, status=3).text
