"""The wheel, in a new virtual environment away from the checkout."""

import os
import re
import subprocess
import sys
from importlib.metadata import distribution

import pytest
from testing import ROOT

PIP = [sys.executable, "-m", "pip", "-q"]
BORROWED = ["numpy", "ml_dtypes", "pytest", "pluggy", "iniconfig", "packaging", "pygments"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    wheel = subprocess.check_output([ROOT / "scripts/wheel"], text=True).strip()
    assert "-py3-none-manylinux_" in wheel
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for package in map(distribution, BORROWED):  # which spares a download
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (packages / name).symlink_to(package.locate_file(name))
    python = folder / "bin/python"
    subprocess.run([*PIP, "--python", python, "install", "--no-index", wheel], check=True)
    return folder


def shell(folder, line, status=0):
    environment = {"PATH": f"{folder}/bin:/usr/bin:/bin", "HOME": str(folder)}
    done = subprocess.run(
        ["bash", "-ec", line], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_the_manual_shows_what_pytest_prints(folder):
    page = (ROOT / "docs/python.md").read_text()
    source, shown = re.findall(r"^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (folder / "my_test.py").write_text(source)
    output = shell(folder, "python -m pytest my_test.py", status=1)
    headline, *details = shown.splitlines()
    assert headline in output and ",shape=1x1,values=" in output
    assert all(line[: line.index(": ")] in output for line in details)


def test_the_command_verifies_with_threads_and_sources(folder):
    line = "ulpbench verify --backend scalar --op softmax --types f32 --shape 64x64 --threads 2"
    assert " 0 failed, 0 skipped" in shell(folder, line)
    (folder / "f.c").write_text("#include <math.h>\nfloat f(float x) { return expf(x); }")
    line = "ulpbench verify --backend f.c:f --op exp --signature scalar --shape 9"
    assert "1 passed" in shell(folder, line)


def test_only_the_system_libraries_come_from_outside(folder):
    line = "ulpbench verify --backend scalar --reference libmpfr.so.6:mpfr_exp --shape 9"
    (native,) = folder.glob("lib/*/site-packages/ulpbench_native")
    shell(folder, f"LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded {native}/{line}")
    log = "".join(path.read_text() for path in folder.glob("loaded.*"))
    loaded = re.findall(r"calling init: (\S*/(lib[^/]*?)\.so\S*)", log)
    outside = {name for path, name in loaded if not path.startswith(str(native))}
    assert outside <= {"libc", "libdl", "libgcc_s", "libm", "libpthread", "libstdc++"}
    assert {"libglib-2.0", "libmpfr", "libpthreadpool"} <= {name for _, name in loaded}
    sources = (native / "licenses/SOURCES.txt").read_text()
    assert all(f"{library.name}: " in sources for library in (native / "lib").iterdir())
    assert {"libmpfr6.txt", "LGPL-3"} <= {path.name for path in (native / "licenses").iterdir()}
    assert (native.parent / "ulpbench/py.typed").exists()


def test_pip_names_missing_packages(tmp_path):
    (tmp_path / "dpkg-query").write_text('#!/bin/sh\n/usr/bin/dpkg-query "$@" | grep -v mpfr')
    (tmp_path / "dpkg-query").chmod(0o755)
    done = subprocess.run(
        [*PIP, "wheel", "--no-build-isolation", "--no-deps", "-w", tmp_path, ROOT],
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode and "apt-get install libmpfr-dev\n" in done.stderr
