"""Runs conformance.c on every instruction set, natively or under its emulator."""

import re

import numpy as np
import pytest
from testing import ARM_BOARD, BACKENDS, RELEASE, ROOT, rvv_launcher

SIMD = ROOT / "backends" / "simd"


def failures(release, isa, *options):
    backend = f"--backend={RELEASE}/tests/conformance-{isa}.so"
    [listed] = release("list", backend).results[:1]
    flags = np.zeros(2048, "u1")
    flags[0] = isa == "avx512" and listed["execution"] == "emulated"  # Bochs rounds f16 ties up
    output = release.compute(backend, "--op=equal", *options, inputs=[flags, flags])
    assert output[-4:].view("u4")[0] > 64 * 80  # rounds, and checks in each
    return output[:-4].tobytes().rstrip(b"\0").decode()


@pytest.mark.parametrize("isa", BACKENDS)
def test_primitives_agree_with_plain_c(release, isa):
    assert failures(release, isa) == ""


@pytest.mark.parametrize("bits", [128, 256, 512, 2048])
def test_sve_at_each_length(release, bits):
    launcher = f"--launcher={ARM_BOARD},sve-default-vector-length={bits // 8}"
    assert failures(release, "sve", launcher) == ""


@pytest.mark.parametrize("ones", [True, False], ids=["agnostic_ones", "agnostic_kept"])
@pytest.mark.parametrize("bits", [128, 256, 1024])
def test_rvv_at_each_length(release, bits, ones):
    assert failures(release, "rvv", rvv_launcher(bits, ones)) == ""


def test_rvv_on_registers_longer_than_it_uses(release):
    assert failures(release, "rvv-capped", rvv_launcher(1024)) == ""


def test_no_primitive_is_left_out():
    """A primitive is a function of the layer that a kernel calls. No emulator runs qfloat."""

    def calls(paths):
        return set(re.findall(r"\b([vwnib]_\w+)\(", "".join(path.read_text() for path in paths)))

    checks = list(SIMD.rglob("conformance*.[ch]"))
    layer = [path for path in SIMD.rglob("*.h") if path not in checks and path.name != "qfloat.h"]
    kernels = [path for path in SIMD.parent.rglob("*.[ch]") if SIMD not in path.parents]
    primitives = calls(layer) & calls(kernels)
    assert len(primitives) > 100
    assert primitives - calls(checks) == set()
