"""The figures that a report leads with."""

import html
import random
import re

import pytest
from testing import ROOT


@pytest.fixture
def summary(reporter):
    """The text of each cell of the page's summary, by row."""

    def text_of(cell):
        return " ".join(html.unescape(re.sub("<.*?>", " ", cell)).split())

    def rows(results, *files):
        given = [reporter.save(results), *files]
        reporter.ulpbench("report", *given, "--output=report.html", status=None)
        table = re.search("id=summary.*?</table>", reporter.text("html"), re.DOTALL)
        lines = table[0].split("<tr>")[2:] if table else []
        return [[text_of(cell) for cell in line.split("<td>")[1:]] for line in lines]

    return rows


def test_failures_lead_and_then_softmax(summary, reporter):
    result = reporter.result
    results = [result(op="add"), result(op="mul"), result(op="mul", variant="b"), result(op="exp")]
    results += [result(types="bf16"), result(), result(op="tanh", verdict="inconclusive")]
    results += [result(op="pow", types="f16", verdict="fail"), result(op="log", verdict="skip")]
    results += [reporter.timed("default", 1, 9, op="div", peer=True, verdict="fail")]
    order = ["pow f16", "tanh f32", "softmax f32", "exp f32", "mul f32", "add f32", "div f32"]
    assert [row[0] for row in summary(results)] == [*order, "softmax bf16"]


def test_no_figure_flatters(summary, reporter):
    def timed(variant, time, shape="64x1024", **fields):
        return reporter.timed(variant, time, 1, shape=shape, input="normal") | fields

    results = [
        reporter.result(max_ulp=3, bound_ulp=6),
        reporter.result(backend="neon", max_ulp=4.5, bound_ulp=6, execution="emulated"),
        reporter.result(backend="hvx", verdict="skip", reason_code="unavailable"),
        timed("default", 0.1, "16x1024", speedup=8, fastest_peer="b"),
        timed("default", 0.2, input="masked"),
        timed("default", 0.4, speedup=0.5, fastest_peer="a"),
        timed("rough", 0.01, speedup=20, fastest_peer="a"),
        timed("default", 0.02, backend="neon", execution="emulated"),
        timed("default", 0.2, backend="a", peer=True) | {"max_ulp": 500},
        timed("default", 0.03, backend="wrong"),
        reporter.result(backend="wrong", verdict="fail", bound_ulp=6, reason="crashed"),
    ]
    assert summary(results) == [
        [
            "softmax f32",
            "1 failed 3 passed, 1 skipped",
            "4.500 ULP of 6 allowed neon default",
            "0.4 ns/element avx2 default on 64x1024",
            "2.00x (0.50 to 8.00 in 2 timings) a, b",
        ]
    ]


@pytest.mark.parametrize(
    ("fields", "figures"),
    [
        ({"bound_ulp": 1, "worst": {"allowed_ulp": 65}}, ["1.500 ULP of 65 allowed avx2 default"]),
        (
            {"max_ulp": None, "elements": 1},
            ["inf ULP (such as a wrong NaN) avx2 default"],
        ),
        (
            {"kind": "judge", "bound": "textbook", "budget_used": 0.25},
            ["1.500 ULP (25% of textbook) avx2 default"],
        ),
        (
            {"kind": "gate", "check": "accuracy", "base_max_ulp": 1},
            ["1.500 ULP (base: 1.000 ULP) avx2 default"],
        ),
        (
            {"kind": "gate", "check": "count", "ratio": 1.02, "max_ulp": None},
            ["+2.0% in count avx2 default"],
        ),
        (
            {"kind": "bench", "count_per_element": 0.5, "count_unit": "packets", "max_ulp": None},
            ["0.5 packets/element avx2 default"],
        ),
        (
            {"kind": "pick", "budget_ulp": 2, "bound_ulp": 6, "ns_per_element": 3},
            ["1.500 ULP of 2 allowed avx2 default", "3 ns/element avx2 default"],
        ),
    ],
)
def test_each_command_has_its_figures(summary, reporter, fields, figures):
    assert summary([reporter.result(**fields)]) == [["softmax f32", "1 passed", *figures]]


def test_an_error_past_its_bound_outranks_a_larger_one(summary, reporter):
    loose = reporter.result(max_ulp=90, bound_ulp=100)
    tight = reporter.result(variant="tight", verdict="fail", max_ulp=2, bound_ulp=1)
    assert summary([loose, tight])[0][2] == "2.000 ULP of 1 allowed avx2 tight"


def test_each_machine_has_its_own_speed(summary, reporter):
    there = reporter.save([reporter.timed("b", 2, 1)], "b.json", machine={"cpu": "Other"})
    assert [row[3] for row in summary([reporter.timed("a", 1, 1)], there)] == [
        "1 ns/element avx2 a on 8x9, Some CPU",
        "2 ns/element avx2 b on 8x9, Other",
    ]
    assert "<p class=cpu>Some CPU; Other</p>" in reporter.text("html")


def test_a_file_of_the_first_release(summary, reporter):
    rows = summary([], ROOT / "reports/first_release.json")
    assert [row[0] for row in rows] == ["exp f32", "quantized_softmax s8", "rmax f32", "add f32"]
    assert "AMD EPYC (x86_64, 2 processors)" in reporter.text("html")


@pytest.mark.parametrize("seed", range(3))
def test_every_failed_kernel_is_counted_ahead_of_the_passes(summary, reporter, seed):
    draw = random.Random(seed)
    results = [
        reporter.result(
            kind=draw.choice(["verify", "bench", "judge", "gate", "pick"]),
            op=draw.choice(["softmax", "exp", *"abcdefgh"]),
            variant=draw.choice(["default", "fast", "fine"]),
            verdict=draw.choices(["pass", "skip", "fail"], [10, 3, 1])[0],
        )
        for _ in range(100)
    ]
    failed = {(each["op"], each["variant"]) for each in results if each["verdict"] == "fail"}
    ops = [op for op, _ in failed]
    expected = {f"{op} f32": f"{ops.count(op)} failed" for op in ops}
    rows = summary(results)
    assert {row[0]: row[1][:8] for row in rows[: len(expected)]} == expected
    assert not any("failed" in row[1] for row in rows[len(expected) :])


def test_markdown_leads_with_the_same_figures(reporter):
    results = [reporter.result(op=f"op{i}") for i in range(11)]
    results += [reporter.timed("default", 0.25, 3, bound_ulp=6)]
    reporter.write(reporter.save(results, machine={"cpu": "A *CPU*"}))
    lines = [line for line in reporter.text("md").splitlines() if line]
    assert lines[2:4] == [r"12 passed, 0 failed, 0 skipped, on A \*CPU\*", "### Main figures"]
    assert lines[6] == (
        "| softmax | f32 | 1 passed | 3.000 ULP of 6 allowed: avx2 default"
        " | 0.25 ns/element: avx2 default on 8x9 |"
    )
    assert lines[16].endswith("The HTML report has 2 more rows.")
