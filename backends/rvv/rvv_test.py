"""The rvv backend keeps its claims. QEMU is slow at its floats, so each part is tried once."""

import pytest
from testing import RELEASE, RISCV_BOARD, rvv_launcher

# Between them, these go through every driver in backends/layout and every kind of tail.
DRIVERS = {
    "f32": ["exp", "max", "softmax", "attention_softmax", "layer_norm", "softmax_backward"],
    "bf16": ["exp", "softmax"],
    "f64": ["exp"],
    "s8": ["quantized_softmax"],
}


def verify(release, *options):
    results = release("verify", *options).results
    assert {result["verdict"] for result in results} == {"pass"}
    return results


def kernels(results):
    return {(result["op"], result["types"], result["variant"]) for result in results}


@pytest.mark.parametrize("bits", [128, 1024])
def test_every_kernel(release, bits):
    """On every kind of input. At either length, a row is whole blocks, a vector and a tail."""
    results = verify(release, "--backend=rvv", rvv_launcher(bits), "--shape=2x331")
    assert kernels(results) == kernels(release("list", "--backend=neon").results)


@pytest.mark.parametrize("types", DRIVERS)
def test_generated_problems(release, types):
    """These put rows of every length, and lone elements, against guard pages."""
    ops = [f"--op={op}" for op in DRIVERS[types]]
    results = verify(
        release, "--backend=rvv", *ops, f"--types={types}", "--variant=default", "--quick"
    )
    assert {(result["vector_bits"], result["agnostic_lanes"]) for result in results} == {
        (bits, lanes) for bits in (128, 256, 1024) for lanes in ("kept", "ones")
    }


def test_the_librarys_fallback_needs_no_vectors(release):
    backend = f"--backend={RELEASE}/tests/scalar-riscv64.so"
    results = verify(release, backend, f"--launcher={RISCV_BOARD}", "--shape=2x37")
    assert kernels(results) == kernels(release("list", "--backend=scalar").results)
