"""Work that is shared out, or cut short."""

import json
import os
import platform
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

FIGURES = [
    "backend",
    "op",
    "variant",
    "shape",
    "verdict",
    "max_ulp",
    "elements",
    "histogram",
    "worst",
]


def figures(results):
    return sorted(json.dumps([r.get(key) for key in FIGURES]) for r in results)


def merged_shards(ulpbench, count, *arguments):
    for index in range(1, count + 1):
        ulpbench(*arguments, f"--shard={index}/{count}", f"--json={index}.json", status=None)
    files = [f"{index}.json" for index in range(1, count + 1)]
    ulpbench("report", *files, "--json=merged.json", status=None)
    return json.loads((ulpbench.folder / "merged.json").read_text())["results"]


def test_shards_of_verify_merge_to_one_run(ulpbench):
    backends = ["--backend=scalar", f"--backend=conduct-{platform.machine()}"]
    job = ["verify", *backends, "--op=exp", "--op=rmax", "--types=f32", "--shape=5x9", "--shape=70"]
    job += ["--variant=default", "--variant=gives_nan"]
    whole = ulpbench(*job, status=1).results
    assert figures(merged_shards(ulpbench, 3, *job)) == figures(whole)
    assert "2" in ulpbench("report", "1.json", "3.json", status=2).stdout.split("INCOMPLETE")[1]


def test_more_shards_than_problems(ulpbench):
    job = ["verify", "--backend=scalar", "--op=exp", "--variant=default", "--values=1,2,3"]
    assert figures(merged_shards(ulpbench, 3, *job)) == figures(ulpbench(*job).results)
    ulpbench("report", "1.json", "2.json", "3.json")


def test_shards_of_a_sweep(ulpbench):
    job = ["verify", "--backend=scalar", "--op=exp", "--types=f16", "--exhaustive"]
    [merged] = merged_shards(ulpbench, 2, *job)
    assert merged["elements"] == 2**16
    assert figures([merged]) == figures(ulpbench(*job).results)


def test_shards_of_bench(ulpbench):
    job = ["bench", "--backend=scalar", "--op=rmax", "--shape=10", "--shape=20", "--shape=30"]
    assert sorted(r["shape"] for r in merged_shards(ulpbench, 2, *job)) == ["10", "20", "30"]


def processes_in(folder):
    def is_there(link):
        try:
            return link.readlink() == folder
        except OSError:
            return False

    return [link for link in Path("/proc").glob("[0-9]*/cwd") if is_there(link)]


@pytest.mark.parametrize(
    ("number", "whole_group"), [(signal.SIGINT, True), (signal.SIGTERM, False)]
)
def test_an_interrupt_keeps_finished_results(ulpbench, number, whole_group):
    """The first function is done at once. The second says that it has begun, and never ends."""
    source = """
        #include <math.h>
        #include <stdio.h>
        void quick_exp(const float *x, float *y, size_t n) { while (n--) y[n] = expf(x[n]); }
        void endless_softmax(const float *x, float *y, size_t rows, size_t cols) {
          if (cols == 9) for (fclose(fopen("begun", "w"));;);
        }"""
    library = ulpbench.compile("two", source)
    backends = [f"--backend={library}:{name}" for name in ("quick_exp", "endless_softmax")]
    command = [
        ulpbench.program,
        "verify",
        *backends,
        "--signature=array",
        "--shape=9",
        "--jobs=1",
        "--timeout=500",
        "--json=out.json",
    ]
    with subprocess.Popen(
        command, cwd=ulpbench.folder, start_new_session=True, stdout=subprocess.PIPE
    ) as process:
        while not (ulpbench.folder / "begun").exists():
            assert process.poll() is None
            time.sleep(0.01)
        (os.killpg if whole_group else os.kill)(process.pid, number)
        assert process.wait(60) == -number
    document = json.loads((ulpbench.folder / "out.json").read_text())
    assert not document["complete"]
    assert [r["verdict"] for r in document["results"]] == ["pass", "inconclusive"]
    assert not processes_in(ulpbench.folder)
    ulpbench("report", "out.json", status=2)


def test_thousands_of_drawn_parameters_leak_nothing(ulpbench):
    selection = ["--backend=scalar", "--op=quantized_softmax", "--types=s8", "--variant=default"]
    [result] = ulpbench("verify", "--quick", *selection).results
    assert result["problems"] > 3000


@pytest.mark.parametrize("wrong", [1, 2**15])
def test_a_sweep_misses_nothing_where_exp_is_flat(release, wrong):
    """One wrong element inside a run, or a whole run that is wrong alike."""
    run = 9 * 1024  # of 2^15 inputs; the first shard has it
    first = (run << 15) + (wrong == 1) * 777
    source = f"""#include <math.h>
        float my_expf(float x) {{
          union {{ float value; unsigned bits; }} in = {{x}};
          return in.bits - {first} < {wrong} ? 1.000001f : expf(x);
        }}"""
    function = [f"--backend={release.compile('mine', source)}:my_expf", "--signature=scalar"]
    [result] = release("verify", *function, "--exhaustive", "--shard=1/1024", status=1).results
    assert result["elements"] == 2**22
    assert sum(bin["count"] for bin in result["histogram"][2:]) == wrong
    assert np.float32(float.fromhex(result["worst"]["input"])).view("u4") == first
