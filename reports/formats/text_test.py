"""What the terminal shows."""

import os
import pty
import subprocess

import pytest


def squeezed(lines):
    return [" ".join(line.split()) for line in lines]


def test_a_long_run_leads_with_the_answer_and_fits_a_screen(reporter):
    results = [
        reporter.result(backend=backend, types=f"t{i}", max_ulp=i * 7 % 50 + more, notes=["same"])
        for more, backend in enumerate(["avx2", "neon"])
        for i in range(200)
    ]
    results.append(reporter.result(op="exp", verdict="fail", reason="is off"))
    results.append(reporter.result(verdict="skip", reason="refused"))
    file = reporter.save(results)
    assert squeezed(reporter.printed(file, status=1)) == [
        "Failed: 1 of 401 kernels (1 skip)",
        "",
        "FAIL avx2 exp f32 default [native] is off",
        "",
        "Largest error of any variant, in ULP (for integers, LSB)",
        "op avx2 neon",
        "softmax 49 50",
        "exp 1 failed -",
        "",
        "note avx2 softmax t0 default and 399 more: same",
        "skip avx2 softmax f32 default: refused",
        "--verbose shows 401 more results and notes.",
        "400 passed, 1 failed, 1 skipped (seed 7)",
    ]
    assert sum("ULP" in line for line in reporter.printed(file, "--verbose", status=1)) == 401


def test_one_backend_folds_to_its_worst(reporter):
    file = reporter.save([reporter.result(types=f"t{i}", max_ulp=i * 7 % 50) for i in range(50)])
    lines = squeezed(reporter.printed(file))
    assert lines[0] == "Passed: 50 kernels, with a largest error of 49.000 ULP"
    assert " t7 " in lines[2] and lines[4] == "pass 49.000 ULP worst of 50"


def test_a_narrow_run_shows_in_full(reporter):
    file = reporter.save([reporter.result(variant=f"v{i}") for i in range(40)])
    assert sum("ULP" in line for line in reporter.printed(file)[1:]) == 40


def test_a_grid_of_times_compares_backends_on_one_problem(reporter):
    results = [
        reporter.timed(variant, time * slower + size, 1, backend=backend, **problem)
        for backend, time in [("a", 100), ("b", 200)]
        for variant, slower in [("slow", 2), ("quick", 1)]
        for size in range(1, 50)
        for problem in [{"shape": f"{size}", "elements": size}]
    ]
    lines = squeezed(reporter.printed(reporter.save(results)))
    assert lines[0] == "Passed: 4 kernels; a quick is the fastest on 49 of 49 problems"
    assert lines[2].endswith("shape 49") and lines[3:5] == ["a b", "149 249"]


def test_details_wait_for_verbose(reporter):
    bins = [{"up_to_ulp": edge, "count": count} for edge, count in [(0.5, 72), (1, 0), (2, 28)]]
    detailed = reporter.result(raw_max_ulp=1.42e37, elements=100, histogram=bins)
    file = reporter.save([detailed])
    brief, verbose = ("\n".join(reporter.printed(file, *more)) for more in ([], ["--verbose"]))
    for words in ("before conditioning 1.42e+37 ULP", "72% within 0.5, all within 2"):
        assert words in verbose and words not in brief


def test_a_problem_that_does_not_apply_is_no_skip(reporter):
    refused = reporter.result(verdict="skip", reason="takes only rows", reason_code="refused")
    broken = refused | {"reason": "no emulator", "reason_code": "unavailable", "shape": "3"}
    results = [reporter.result(shape="1"), broken, refused | {"variant": "idle"}]
    file = reporter.save([refused | {"shape": "2"}, *results])
    lines = reporter.printed(file)
    assert lines[-4:] == [
        "note not applicable: avx2 softmax f32 default on 2: takes only rows",
        "skip avx2 softmax f32 default on 3: no emulator",
        "skip avx2 softmax f32 idle: takes only rows",
        "1 passed, 0 failed, 2 skipped (seed 7)",
    ]
    reporter.write(file)
    assert reporter.merged() == results and len(reporter.rows()) == 3
    assert reporter.printed("report.json") == lines


def test_bench_leaves_out_a_target_with_no_figures_unless_nothing_else_ran(reporter):
    unasked = {"kind": "bench", "backend": "b", "verdict": "skip", "reason_code": "not_asked"}
    idle = reporter.result(**unasked)
    assert " 0 skipped" in reporter.printed(reporter.save([reporter.timed("a", 1, 1), idle]))[-1]
    assert " 1 skipped" in reporter.printed(reporter.save([reporter.result(), idle]))[-1]


def test_vectors_that_share_out_a_sample_need_no_labels(reporter):
    shared = reporter.result(agnostic_lanes="kept", sample_name="core")
    results = [shared | {"vector_bits": 128 * i, "sample": str(i) * 16} for i in (1, 2)]
    assert "core" not in "".join(reporter.printed(reporter.save(results)))
    results.append(results[0] | {"backend": "other", "sample": "3" * 16})
    assert "core #3333" in "".join(reporter.printed(reporter.save(results)))


def test_one_block_stands_for_a_fault_at_each_vector_length(reporter):
    failed = reporter.result(verdict="fail", execution="emulated", target="qemu", reason="is off")
    results = [failed | {"vector_bits": bits} for bits in (128, 256, 512)]
    file = reporter.save([*results, failed | {"vector_bits": 2048, "reason": "hung"}])
    assert reporter.printed(file, status=1)[2:6] == [
        "FAIL avx2 softmax f32 default [emulated: qemu, 128 bits] is off",
        "     also at: 256 bits; 512 bits",
        "",
        "FAIL avx2 softmax f32 default [emulated: qemu, 2048 bits] hung",
    ]
    assert "\n".join(reporter.printed(file, "--verbose", status=1)).count("FAIL") == 4


def test_a_long_list_ends_with_the_matrix(reporter):
    listed = reporter.result(kind="list", verdict=None)
    lines = reporter.printed(
        reporter.save([listed] * 50 + [listed | {"backend": "b", "op": "exp"}])
    )
    matrix = lines[lines.index("Backends and operations") + 1 :][:3]
    assert [" ".join(line.split()) for line in matrix] == ["op avx2 b", "softmax 50 -", "exp - 1"]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_needs_a_terminal_and_consent(reporter, no_color):
    command = [reporter.ulpbench.program, "report", reporter.save([reporter.result()])]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    options = {"cwd": reporter.ulpbench.folder, "env": environment, "check": True}
    assert b"\033" not in subprocess.run(command, capture_output=True, **options).stdout
    ours, theirs = pty.openpty()
    subprocess.run(command, stdout=theirs, **options)
    assert (b"\033" in os.read(ours, 4096)) == (not no_color)


def test_peers_failures_do_not_bury_the_answer(reporter):
    failed = {"backend": "rival", "peer": True, "verdict": "fail", "reason": "is off"}
    peers = [reporter.timed("default", 1, 9, op=op, **failed) for op in ("exp", "exp", "gelu")]
    passed = reporter.timed("default", 2, 1, backend="rival", peer=True)
    file = reporter.save([reporter.timed("default", 1, 1), *peers, passed])
    lines = reporter.printed(file)
    assert lines[0].startswith("Passed: 1 kernel") and "FAIL" not in "".join(lines)
    assert "peer rival: 3 failures, not counted, in exp, gelu" in lines
    for whole in (reporter.printed(file, "--verbose"), reporter.printed(reporter.save(peers))):
        assert sum(line.startswith("FAIL rival") for line in whole) == 3


def test_one_of_a_kind_is_singular(reporter):
    listed = reporter.result(kind="list", verdict=None)
    file = reporter.save([listed, listed | {"op": "exp", "verdict": "skip"}])
    assert reporter.printed(file)[-1] == "1 kernel runs here, 1 does not"
    file = reporter.save([reporter.result(backend=f"b{n}", problems=n) for n in (1, 2)])
    text = "\n".join(reporter.printed(file))
    assert "1 problem " in text and "2 problems" in text
