"""Markdown, CSV and JUnit, and what holds for every format."""

import json

import pytest
from markdown_it import MarkdownIt


def markdown_tokens(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)


def test_hostile_names_stay_text(reporter, hostile_names):
    for name, shown in hostile_names.items():
        file = reporter.save(reporter.named(name))
        reporter.write(file, status=1)

        guarded = "'" + shown if shown.strip()[0] in "=@" else shown
        assert {row["variant"] for row in reporter.rows()} == {guarded}
        assert reporter.junit().find(".//failure").get("message") == shown

        tokens = markdown_tokens(reporter.text("md"))
        inlines = [token.children for token in tokens if token.type == "inline"]
        kinds = {child.type for children in inlines for child in children}
        assert kinds == {"text", "strong_open", "strong_close"}
        assert [shown.strip()] in [[child.content for child in children] for children in inlines]
        [fence] = [token.content for token in tokens if token.type == "fence"]
        assert fence.endswith(f"replay: {shown}\n")

        lines = reporter.printed(file, status=1)
        assert all(line.isprintable() for line in lines)
        assert f"     replay: {shown}" in lines


def test_every_field_is_shown(reporter):
    file = reporter.save(reporter.with_every_field(), notes=["the machine was busy"])
    reporter.write(file, status=1)
    expected = ["1.500 LSB", "scale=2", "25% of textbook", "overflow", "89, 0"]
    expected += ["ulpbench replay", "gives NaN", "the machine was busy", "xnnpack", "40%"]
    expected += ["1.50x (1.40 to 1.60)", "+6.0% (+5.0% to +7.0%)", "(accepted)", "1.250 ULP"]
    expected += ["Fastest within the error budget", "refused: no"]
    terminal = reporter.ulpbench("report", file, status=1).text
    for text in (terminal, reporter.text("md"), reporter.text("html")):
        assert [each for each in expected if each not in text] == []
        assert "the case" not in text
    for text in (reporter.text("md"), reporter.text("html")):
        assert "Some CPU" in text and "clang 19" in text and "L2 1024 KiB" in text


@pytest.mark.parametrize(
    ("fields", "status", "headline", "element"),
    [
        ({}, 0, "Passed", None),
        ({"verdict": "fail"}, 1, "Failed", "failure"),
        ({"verdict": "fail", "peer": True}, 1, "Failed", "failure"),
        ({"verdict": "fail", "peer": True, "kind": "bench"}, 0, "Nothing was checked", "skipped"),
        ({"verdict": "inconclusive"}, 3, "Inconclusive", "error"),
        ({"verdict": "skip"}, 0, "Nothing was checked", "skipped"),
    ],
)
def test_verdicts(reporter, fields, status, headline, element):
    reporter.write(reporter.save([reporter.result(max_ulp=None, **fields)]), status=status)
    assert reporter.text("md").startswith(f"<!-- ulpbench -->\n## ulpbench: {headline}\n")
    assert f"<h1>{headline}</h1>" in reporter.text("html")
    root = reporter.junit()
    assert [child.tag for child in root.find(".//testcase")] == ([element] if element else [])
    for tag, total in {"failure": "failures", "error": "errors", "skipped": "skipped"}.items():
        assert root.find("testsuite").get(total) == str(int(tag == element))
        assert root.get(total) == (None if tag == "skipped" else str(int(tag == element)))


@pytest.mark.parametrize("cause", ["did not finish", "cut short", "shard 2 of 2 is missing"])
def test_incomplete_results_never_read_as_a_pass(reporter, cause):
    shard = {"shard": {"index": 1, "count": 2, "job": "j"}} if "shard" in cause else {}
    other = reporter.save([reporter.result()], "b.json", complete="finish" not in cause, **shard)
    if cause == "cut short":
        path = reporter.ulpbench.folder / other
        path.write_text(path.read_text()[:-2])
    files = [reporter.save([reporter.result()]), other]
    for given in (files, ["merged.json"]):  # the merged file keeps the mark
        assert cause in reporter.write(*given, status=2)
        assert "<h1>Incomplete</h1>" in reporter.text("html") and cause in reporter.text("html")
        assert reporter.text("md").startswith("<!-- ulpbench -->\n## ulpbench: Incomplete\n")
        assert cause in reporter.junit().find(".//error").get("message")
        assert reporter.rows()[0]["verdict"] == "incomplete"
        assert {row["complete"] for row in reporter.rows()} == {"false"}
        *_, gap, totals = reporter.printed(*given, status=2)
        assert cause in gap and totals.startswith("Incomplete: ")
        reporter.path("json").replace(reporter.ulpbench.folder / "merged.json")


def test_advice_names_only_sound_native_kernels(reporter):
    results = [
        reporter.timed("broken", 0.1, 0.1),
        reporter.result(variant="broken", verdict="fail", execution="emulated"),
        reporter.timed("emulated", 0.1, 0.1, execution="emulated"),
        reporter.timed("fast", 0.2, 4),
        reporter.timed("slow", 0.9, 0.5),
        reporter.timed("near", 0.4, 0.5),
        reporter.timed("short", 0.3, 2, shape="9"),
        reporter.result(op="exp", variant="untimed"),
    ]
    reporter.write(reporter.save(results), status=1)
    assert reporter.text("md").split("### Which variant to use\n\n")[1].splitlines()[2:6] == [
        "| softmax | f32 | 8x9 | avx2 fast | 0.200 | 4.000 ULP | avx2 near | 0.400 | 0.500 ULP |",
        "| softmax | f32 | 9 | avx2 short | 0.300 | 2.000 ULP | avx2 short | 0.300 | 2.000 ULP |",
        "| exp | f32 |  |  |  |  | avx2 untimed |  | 1.500 ULP |",
        "",
    ]


def test_times_of_two_machines_are_not_compared(reporter):
    here = reporter.save([reporter.timed("a", 1, 1, target="this CPU")])
    there = [reporter.timed("b", 2, 1, target="this CPU")]
    reporter.write(here, reporter.save(there, "b.json", machine={"cpu": "Other"}))
    assert "| native: Other | avx2 b |" in reporter.text("md")


def test_emulated_time_shows_nowhere(reporter):
    counted = {"execution": "emulated", "count_per_element": 5.25, "count_unit": "packets"}
    file = reporter.save([reporter.timed("default", 0.777, 1, **counted)])
    reporter.write(file)
    for text in ["\n".join(reporter.printed(file)), *map(reporter.text, ["html", "md", "csv"])]:
        assert "0.777" not in text and "5.25" in text and "packets" in text


def test_csv_has_raw_numbers(reporter):
    worst = {"input": "0x1p+2", "ulp": -0.123456789}
    reporter.write(reporter.save([reporter.result(max_ulp=None, elements=2**40, worst=worst)]))
    [row] = reporter.rows()
    assert (row["max_ulp"], row["elements"], row["worst.ulp"]) == (
        "inf",
        str(2**40),
        "-0.123456789",
    )


def test_junit_names_are_distinct(reporter):
    reporter.write(reporter.save([reporter.result()] * 3))
    assert len({case.get("name") for case in reporter.junit().iter("testcase")}) == 3


@pytest.mark.parametrize(("length", "copies"), [(3, 80), (5000, 12)])
def test_markdown_fits_a_pull_request(reporter, length, copies):
    results = [each for i in range(copies) for each in reporter.named("<" * length + str(i))]
    file = reporter.save(results * 3, notes=["|" * 99999])
    reporter.ulpbench("report", file, "--output=report.md", status=1)
    text = reporter.text("md")
    assert len(text.encode()) < 65536
    assert "**FAIL**" in text[:9000] and " more are in the HTML" in text


@pytest.mark.parametrize(
    "odd", [None, True, "text", -1, 1.7e308, 2**63 - 1, [], [[], 1], {"a": {}}]
)
def test_fields_of_the_wrong_type(reporter, odd):
    results = [
        each | {key: value}
        for each in reporter.with_every_field()
        for key, old in each.items()
        for value in (odd, [odd], [dict.fromkeys(old[0], odd)] if key == "histogram" else old)
        if key not in ("backend", "verdict")
    ]
    context = dict.fromkeys(["machine", "seed", "notes", "runs", "gaps"], odd)
    shards = [{"index": index, "count": 2, "job": "j"} for index in (1, 2)]
    files = [reporter.save(results, f"{i}.json", shard=s, **context) for i, s in enumerate(shards)]
    reporter.write(*files, status=1)
    assert len(reporter.rows()) == len(reporter.junit().findall(".//testcase"))
    aside = json.loads(reporter.text("json")).get("not_applicable", [])
    assert len(reporter.rows()) + len(aside) == len(results)
    assert reporter.printed(*files, status=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "cut short"),
        ("[]", "no ulpbench result file"),
        ('{"format": 2, "results": []}', "newer"),
        ('{"format": 1, "results": [7]}', "names no backend"),
        ('{"format": 1, "results": [{"backend": "b", "verdict": "FAIL"}]}', "verdicts"),
        ('{"format": 1, "results": [], "results": []}', "duplicate"),
        ('{"format": 1, "results": [], "seed": 1e999}', "overflow"),
        ('{"format": 1, "results": [], "shard": {"index": 3, "count": 2, "job": "j"}}', "shard"),
        ("[" * 9999, "depth"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_files_leave_an_old_report_alone(reporter, text, cause):
    (reporter.ulpbench.folder / "bad.json").write_text(text)
    reporter.path("html").write_text("old")
    assert cause in reporter.ulpbench.refuses("report", "bad.json", "--output=report.html")
    assert reporter.text("html") == "old"


def test_files_from_windows(reporter):
    path = reporter.ulpbench.folder / reporter.save([reporter.result()])
    path.write_text(json.dumps(json.loads(path.read_text()), indent=1), "utf-8-sig", newline="\r\n")
    reporter.ulpbench("report", path, "--output=report.MD")
    assert "1 passed" in reporter.text("MD")
    assert ".csv or .xml" in reporter.ulpbench.refuses("report", path, "--output=report.pdf")


def test_error_in_parts(reporter):
    outputs = [{"name": "y", "elements": 9, "max_ulp": 2.25}, {"name": "sum", "elements": 1}]
    part = {"output": "y", "inputs": "masked", "elements": 9, "mean_ulp": 0.5}
    parts = [part | {"length": 16, "max_ulp": 118}, part | {"length": 4096, "max_ulp": 7.5}]
    file = reporter.save([reporter.result(outputs=outputs, parts=parts)])
    reporter.write(file)
    brief, verbose = ("\n".join(reporter.printed(file, *more)) for more in ([], ["--verbose"]))
    assert "y 2.25, sum inf" in brief and "masked" not in brief
    for text in (verbose, reporter.text("md"), reporter.text("html")):
        for words in ("y 2.25, sum inf", "masked", "to 16", "118 (0.5)", "to 4096", "7.5 (0.5)"):
            assert words in text
    [row] = reporter.rows()
    assert (row["outputs.y.max_ulp"], row["outputs.sum.max_ulp"]) == ("2.25", "inf")
    assert json.loads(row["parts"]) == parts


@pytest.mark.parametrize(
    ("sample", "name", "labels"),
    [
        ("a" * 16, "default", None),
        ("b" * 16, "core", ["default", "core"]),
        ("b" * 16, "default", ["default #aaaa", "default #bbbb"]),
    ],
)
def test_different_samples_are_labelled(reporter, sample, name, labels):
    first = reporter.result(variant="v", sample="a" * 16, sample_name="default")
    reporter.write(
        reporter.save([first, first | {"backend": "b", "sample": sample, "sample_name": name}])
    )
    text = reporter.text("md").replace("\\", "")
    assert ("| sample |" in text) == bool(labels)
    for label, backend in zip(labels or [], ["avx2", "b"], strict=False):
        assert f"| {label} | {backend} v |" in text  # advice of its own
        assert f"1 passed ({label})" in text and f'"sample":"{label}"' in reporter.text("html")
