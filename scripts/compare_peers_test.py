"""The comparison's arithmetic and its page, on made-up results."""

import re

import numpy as np
from compare_peers import filled
from comparison import errors, tables
from comparison.cases import cases_among
from comparison.groups import Group
from testing import ROOT


def result(backend, shape, time, **fields):
    usual = {"op": "tanh", "types": "f32", "variant": "default", "input": "normal"}
    timing = {"ns_per_element": time, "copy_ns_per_element": 1} if time else {}
    claim = {"claim": {"max_ulp": 3}} if backend == "ours" else {"peer": True}
    return {"backend": backend, "shape": shape, "verdict": "fail"} | usual | timing | claim | fields


RESULTS = [
    *(result("ours", "8", 2), result("exact", "8", 16), result("rough", "8", 8, variant="u35")),
    *(result("ours", "8", 1, threads=2), result("rough", "8", 1, threads=2, variant="u35")),
    *(result("ours", "9", 1), result("exact", "9", 0.25)),  # the copy is no limit here
    *(result("ours", "10", None), result("exact", "10", 1)),
    *(result("ours", "11", 1), result("exact", "11", None)),
]
CASES = cases_among(RESULTS, Group("", []))


def test_the_summary_hides_no_case():
    _, raced, every, at_the_limit, rest, remarks = tables.summary_line("", CASES)
    assert (raced, every, at_the_limit, rest) == ("3", "1.00x, 0.25x", "1", "1.00x, 0.25x")
    assert "9 normal, against exact; NOT TIMED: tanh f32 10" in remarks and "1 more" in remarks


def test_only_peers_known_to_meet_our_bound_count():
    measured = {("exact", "tanh", "f32", "default"): 3}
    assert CASES[0].speedup == 4 and errors.within_our_bound(CASES[0], measured).speedup == 8
    assert not errors.within_our_bound(CASES[1], measured).is_raced


def test_inputs_are_numpy_files(tmp_path):
    errors.save(tmp_path / "x.npy", 2, lambda _: 1.5)
    assert np.array_equal(np.load(tmp_path / "x.npy"), np.full((2, errors.LENGTH), 1.5))


def test_a_page_changes_only_between_its_marks():
    page = (ROOT / "docs" / "peers.md").read_text()
    names = ["summary", "versions", "kinds", "models", "functions", "cliffs"]
    once = filled(page, {name: f"| \\1 {name} |\n" for name in names})
    assert re.findall(r"\| \\1 (\w+) \|", once) == names
    blank = dict.fromkeys(names, "")
    assert filled(once, blank) == filled(page, blank) and "## Installing" in filled(page, blank)
