"""ONNX's node cases for the norms, logsumexp and attention_softmax.

Our kernels give ONNX's answers, and those answers pass the textbook budget.
"""

import math

import numpy as np
import pytest
from onnx_cases import FOLDER, node_case


def names(prefix):
    found = [path.name.removeprefix("test_") for path in sorted(FOLDER.glob(f"test_{prefix}*"))]
    assert found
    return [name for name in found if "expanded" not in name]


def check(release, selection, inputs, expected):
    inputs, expected = [np.float32(each) for each in inputs], np.float32(expected)
    got = release.compute(*selection, "--backend=scalar", "--types=f32", inputs=inputs)
    np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-6, strict=True)
    files = [f"--input=input{i}.npy" for i in range(len(inputs))]
    release("judge", *selection, *files, "--output", release.save("onnx.npy", expected))


def check_layer_norm(release, x, gamma, beta, y, epsilon):
    length = gamma.size
    inputs = [x.reshape(-1, length), gamma.ravel(), beta.ravel()]
    selection = ["--op=layer_norm", f"--param=epsilon={epsilon}"]
    check(release, selection, inputs, y.reshape(-1, length))


@pytest.mark.parametrize("name", names("layer_normalization"))
def test_layer_normalization(release, name):
    """It takes all dimensions from `axis` on, which is gamma's shape."""
    case = node_case(name)
    check_layer_norm(release, *case.inputs, case.output, case.attributes.get("epsilon", 1e-5))


@pytest.mark.parametrize("name", names("instancenorm"))
def test_instance_normalization(release, name):
    """A layer_norm of each channel, whose weights are one number each."""
    case = node_case(name)
    x, gamma, beta = case.inputs
    for c in range(x.shape[1]):
        weights = [np.full(x.shape[2:], each[c]) for each in (gamma, beta)]
        epsilon = case.attributes.get("epsilon", 1e-5)
        check_layer_norm(release, x[:, c], *weights, case.output[:, c], epsilon)


@pytest.mark.parametrize("name", names("reduce_log_sum_exp"))
def test_reduce_log_sum_exp(release, name):
    case = node_case(name)
    x, *axes = case.inputs  # an input from opset 18 on, and an attribute before
    (axis,) = list(axes[0] if axes else case.attributes.get("axes", [])) or [None]
    x, axis = (x.ravel(), 0) if axis is None else (x, axis)
    if not x.size:  # ONNX gives -inf for an empty row; here an empty tensor has no rows
        selection = ["--op=logsumexp", f"--axis={axis}", "--backend=scalar", "--types=f32"]
        assert release.compute(*selection, inputs=[np.float32(x)]).size == 0
        return
    kept = [1 if d == axis % x.ndim else extent for d, extent in enumerate(x.shape)]
    assert math.prod(kept) == case.output.size
    check(release, ["--op=logsumexp", f"--axis={axis}"], [x], case.output.reshape(kept))


@pytest.mark.parametrize("name", ["default_axis", "example", "large_number", "negative_axis"])
def test_softmax_as_attention(release, name):
    case = node_case(f"softmax_{name}")
    check(release, ["--op=attention_softmax"], case.inputs, case.output)
