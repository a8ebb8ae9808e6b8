"""For the tests of the runner on every target."""

import subprocess

import pytest
from testing import ROOT

CLANG = {
    "x86_64": ["--target=x86_64-linux-gnu"],
    "aarch64": ["--target=aarch64-linux-gnu", "-march=armv8.2-a+sve"],
    "riscv64": ["--target=riscv64-linux-gnu", "-march=rv64gcv"],
    "hexagon": ["--target=hexagon-unknown-linux-musl", "-mv68", "-mhvx", "-mhvx-length=128b"],
}


@pytest.fixture
def freestanding(tmp_path):
    """Builds a shared object with no C library, which loads on every target."""

    def build(architecture, source, *flags):
        library = tmp_path / f"{architecture}.so"
        command = [
            "clang-19",
            *CLANG[architecture],
            "-O2",
            "-w",
            "-shared",
            "-fPIC",
            "-fuse-ld=lld",
        ]
        command += ["-ffreestanding", "-nostdlib", f"-I{ROOT}", f"-I{ROOT}/backends/include"]
        command += [*flags, "-xc", "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return library

    return build
