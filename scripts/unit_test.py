"""Runs each case of each C test program, from the release build and from the sanitized one."""

import subprocess

import pytest
from testing import RELEASE, SANITIZE


def cases():
    for build in (RELEASE, SANITIZE):
        programs = sorted((build / "tests").glob("*_test"))
        assert programs
        for program in programs:
            for line in subprocess.check_output([program, "-l"], text=True).splitlines():
                if line.startswith(("/", "# /")):
                    path = line.removeprefix("# ")
                    yield pytest.param(program, path, id=f"{build.name}:{program.name}:{path}")


@pytest.mark.parametrize(("program", "path"), list(cases()))
def test_case(program, path):
    seed = "--seed=R02S" + "5eed" * 8
    done = subprocess.run([program, seed, "-p", path], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"ok 1 {path}\n" in done.stdout
