"""The installed program, away from the checkout."""

import os
import subprocess

import pytest
from testing import ROOT


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a command with the unpacked Debian package as the only ulpbench."""
    folder = tmp_path_factory.mktemp("package")
    package = subprocess.check_output([ROOT / "scripts/package"], text=True).strip()
    subprocess.run(["dpkg-deb", "-x", package, folder], check=True)
    environment = os.environ | {
        "PATH": f"{folder}/usr/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{folder}/usr/lib/pkgconfig",
    }
    return lambda line: subprocess.check_output(
        ["bash", "-ec", line], cwd=folder, env=environment, text=True
    )


def test_every_backend_runs(shell):
    tensor = "usr/lib/ulpbench/tensors/resnet50_logits.npy"
    output = shell(
        f"ulpbench verify --op softmax --types f32 --variant default --emulate --input {tensor}"
    )
    assert output.splitlines()[-1].startswith("9 passed, 0 failed, 0 skipped")


def test_a_new_backend_builds(shell):
    assert "1 passed" in shell("ulpbench new mine | tail -n 2 | bash -e")


def test_the_example_links_a_backend(shell):
    flags = "$(pkg-config --define-prefix --cflags ulpbench)"
    backend = "$(pkg-config --define-prefix --variable=backends ulpbench)/scalar.so"
    output = shell(f"cc usr/share/doc/ulpbench/softmax.c {flags} {backend} && ./a.out")
    assert output == "0.090031 0.244728 0.665241\n0.500000 0.500000 0.000000\n"


def test_manual_page(shell):
    page = shell("man --warnings -l usr/share/man/man1/ulpbench.1.gz 2>&1")
    assert "--exhaustive" in page and "--threshold" in page and "warning" not in page


@pytest.mark.parametrize(
    ("words", "expected"),
    [("ve", "verify"), ("verify --exh", "--exhaustive"), ("verify --op rm", "rmax")],
)
def test_completion(shell, words, expected):
    line = f"""source usr/share/bash-completion/completions/ulpbench
        COMP_WORDS=(ulpbench {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _ulpbench ulpbench "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    assert shell(line).strip() == expected
