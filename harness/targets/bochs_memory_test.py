"""Bochs starts with little memory, and moves to a larger machine when a kernel needs one."""

import platform

import numpy as np
import pytest

# Copies its input, scaled by what `prepare` left in the state.
BACKEND = """
#include <ulpbench/backend.h>
static volatile char ballast[60 << 20];
static const char *prepare(const ulpb_call *call, size_t *scratch_bytes) {
  *(float *)call->state = 3;
  return 0;
}
static void run(const ulpb_call *call) {
  const float *x = call->inputs[0]->data;
  *(float *)call->outputs[0]->data = *(float *)call->state * x[0] + ballast[sizeof ballast - 1];
}
static const ulpb_kernel rows[] = {{"rmax", "f32", "default", 0, 0, run, prepare}};
ULPB_EXPORT(rows);
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for this machine")
def test_memory_grows(release):
    library = release.compile("large", BACKEND, "-nostdlib")
    x = np.full((1, 16 << 20), 5, np.float32)
    assert release.compute("--backend", library, "--emulate", inputs=[x]).item() == 15
