"""The main job's script, on a few kernels; and the sample that it verifies."""

import os
import subprocess

import pytest
from testing import RELEASE, ROOT

# Runs each step on one small selection, with a planted fault in the step that is named.
STAND_IN = f"""#!/bin/bash
[[ $1 != report && $1 != list ]] || exec {RELEASE}/ulpbench "$@"
selection=(--backend scalar --variant default)
[[ ${{*: -1}} != */$FAULTY.json ]] || selection=(--backend faulty --variant no_maximum)
exec {RELEASE}/ulpbench "$1" "${{selection[@]}}" --op softmax --types f32 --shape 2x9 "${{@: -2}}"
"""


@pytest.mark.parametrize(("faulty", "status"), [("", 0), ("verify", 1)])
def test_the_answer_comes_first_and_the_totals_last(tmp_path, faulty, status):
    program = tmp_path / "ulpbench"
    program.write_text(STAND_IN)
    program.chmod(0o755)
    folder = tmp_path / ("a long name " * 9)
    environment = os.environ | {"ULPBENCH": str(program), "FAULTY": faulty}
    command = [ROOT / "scripts/ulpbench-survey", folder]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    lines = done.stdout.splitlines()
    assert done.returncode == status, done.stderr
    assert lines[0].startswith(["Passed", "Failed"][status])
    assert f"{8 - status} passed, {status} failed, 0 skipped" in lines[-1]
    assert ("     replay: " in done.stdout) == bool(status)
    for words in ("Accuracy", "ns/element", "Left to `ulpbench verify`"):
        assert words in done.stdout
    assert str(folder / "report.html") in "".join(lines) and (folder / "report.html").exists()
    shown = [line for line in lines + done.stderr.splitlines() if "replay: " not in line]
    assert max(map(len, shown)) <= 100


def test_a_sample_has_fewer_problems_and_says_so(release):
    selection = ["verify", "--backend=scalar", "--op=rmax"]
    [whole], [part] = (release(*selection, way).results for way in ("--quick", "--sample=8"))
    assert whole["problems"] / 12 < part["problems"] < whole["problems"] / 4
    assert "1 in 8" in part["sample_name"] and part["sample"] != whole["sample"]
    assert "cannot go with" in release.refuses(*selection, "--sample=2", "--shape=3")
