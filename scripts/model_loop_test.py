"""scripts/model_loop.py, as its own example calls it."""

import re
import subprocess

import model_loop
from testing import ROOT

EXAMPLE = model_loop.__doc__.split("Example: ")[1].split()


def test_the_example():
    output = subprocess.check_output(EXAMPLE, cwd=ROOT, text=True)
    instructions, cycles = re.search(r"(\d+) instructions, ([\d.]+) modelled", output).groups()
    assert int(instructions) / 8 <= float(cycles) <= int(instructions)  # it issues 8 to a cycle


def test_a_missing_function_is_named():
    script, library, _, cpu = EXAMPLE
    done = subprocess.run([script, library, "absent", cpu], cwd=ROOT, capture_output=True)
    assert done.returncode == 2 and b"no function absent" in done.stderr
