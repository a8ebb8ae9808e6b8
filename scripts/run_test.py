"""scripts/run, and the installing that it shares with the other scripts."""

import os
import subprocess

from testing import ROOT


def test_packages_that_cannot_be_installed_are_named(tmp_path):
    for name in ("dpkg-query", "apt-get", "sudo"):
        (tmp_path / name).write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run([ROOT / "scripts/run"], env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "libmpfr-dev" in done.stderr.splitlines()[-1]


def test_arguments_go_to_ulpbench_from_the_callers_folder(tmp_path):
    command = [ROOT / "scripts/run", "list", "--backend=scalar", "--json=list.json"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert '"scalar"' in (tmp_path / "list.json").read_text()
