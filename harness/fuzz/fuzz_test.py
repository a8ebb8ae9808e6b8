"""A short, seeded round of what scripts/fuzz does at length, and damage to a runner's replies."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from testing import ROOT, SANITIZE, Ulpbench

# A launcher that passes the runner's stream on, with one byte changed. It ends when the stream
# goes quiet, which spares the wait for rows that a garbled count promised.
GARBLER = """
import os, select, subprocess, sys

at, value = int(sys.argv[1]), int(sys.argv[2])
runner = subprocess.Popen(sys.argv[3:], stdout=subprocess.PIPE, close_fds=False)
out = runner.stdout.fileno()
while select.select([out], [], [], 3)[0] and (chunk := bytearray(os.read(out, 65536))):
    if 0 <= at < len(chunk):
        chunk[at] ^= value
    at -= len(chunk)
    os.write(1, chunk)
"""
HELLO, REPLY, ROW = 292, 296, 504


def test_parsers(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    seeds = Path(__file__).with_name("seeds.py")
    subprocess.run([sys.executable, seeds, tmp_path], check=True, env=environment)
    command = [SANITIZE / "fuzzer", "-seed=1", "-runs=20000", tmp_path]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("value", [0x01, 0xFF])
def test_garbled_replies(tmp_path, value):
    ulpbench = Ulpbench(SANITIZE / "ulpbench", tmp_path)
    library = ulpbench.compile("one", "#include <math.h>\nfloat f(float x) { return expf(x); }")
    (tmp_path / "garbler.py").write_text(GARBLER)
    statuses = set()
    for start in (16, HELLO, HELLO + REPLY, HELLO + REPLY + ROW):
        for at in range(start, start + 40, 4):
            launcher = f"{sys.executable} garbler.py {at + value % 4} {value}"
            selection = [f"--backend={library}:f", "--op=exp", "--signature=scalar", "--values=1,2"]
            outcome = ulpbench(
                "verify", *selection, "--launcher", launcher, "--timeout=1", status=None
            )
            statuses.add(outcome.status)
            assert outcome.status in (0, 1, 2), outcome.stderr
    assert statuses == {0, 1, 2}
