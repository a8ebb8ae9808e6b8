"""Our operations mean what oneDNN's and ONNX's do, by the real library and ONNX's own cases."""

import platform

import numpy as np
import pytest
from onnx_cases import node_case
from testing import RELEASE

ONEDNN = RELEASE / "test_backends" / "onednn.so"
SHAPE = (3, 19, 5)  # 19 channels leave padding in blocks of 8 and of 16

needs_onednn = pytest.mark.skipif(
    platform.machine() != "x86_64", reason="oneDNN's wheel is for x86-64"
)

# The types, the parameters, and the shape of each post-op's second tensor. oneDNN has scales
# only with an 8-bit type, and no sum or prelu after a softmax.
EPILOGUES = {
    "src_scale is no temperature": ("s8:f32", "src_scale=3", []),
    "dst_scale divides": ("s8:f32", "dst_scale=0.25", []),
    "scales around post-ops": ("u8:f32", "src_scale=3 dst_scale=0.5 post=linear:2:0.25", []),
    "elementwise chain": ("f32", "post=linear:4:-1+relu:0.1+clip:-0.05:1.5+exp+log", []),
    "operand order": ("f32", "post=sub+div", [SHAPE, (1, 19, 1)]),
    "broadcasts": ("f32", "post=add+mul+max+min", [(1, 1, 5), (3, 1, 1), (1, 1, 1), SHAPE]),
    "u8 saturates": ("f32:u8", "dst_scale=0.002", []),
    "s8 saturates": ("s8", "dst_scale=0.004 post=linear:-2:0.75", []),
}


def options(params):
    return [f"--param={param}" for param in params.split()]


def assert_agree(ours, theirs):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    if ours.dtype.kind == "f":
        np.testing.assert_allclose(ours, theirs, rtol=2e-5, atol=2e-6)
    else:
        # Only a near tie may round the other way.
        steps = np.abs(ours.astype(int) - theirs)
        assert steps.max() <= 1 and steps.mean() < 0.02


@needs_onednn
@pytest.mark.parametrize("op", ["softmax", "log_softmax"])
@pytest.mark.parametrize("name", EPILOGUES)
def test_epilogue_gives_onednns_output(release, op, name):
    types, params, second_shapes = EPILOGUES[name]
    random = np.random.default_rng(1)
    stored = {"f32": np.float32, "s8": np.int8, "u8": np.uint8}[types.split(":")[0]]
    inputs = [random.uniform(0, 6, SHAPE).astype(stored)]
    inputs += [random.uniform(0.25, 1, shape).astype(np.float32) for shape in second_shapes]
    selection = ["--op", op, "--types", types, "--axis=1", *options(params)]
    assert_agree(
        release.compute(*selection, inputs=inputs),
        release.compute(*selection, "--backend", ONEDNN, inputs=inputs),
    )


@needs_onednn
@pytest.mark.parametrize("op", ["softmax", "log_softmax"])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_backward_gives_onednns_output(release, op, axis):
    x, dy = np.random.default_rng(2).normal(size=(2, *SHAPE)).astype(np.float32)
    y = release.compute("--op", op, "--axis", axis, inputs=[x])
    selection = ["--op", f"{op}_backward", "--axis", axis]
    assert_agree(
        release.compute(*selection, inputs=[y, dy]),
        release.compute(*selection, "--backend", ONEDNN, inputs=[y, dy]),
    )


@needs_onednn
@pytest.mark.parametrize(
    "selection",
    [
        "--op softmax --types s8:f32 --param src_scale=0.7 --param dst_scale=3",
        "--op softmax --types f32:u8 --param dst_scale=0.01 --param post=linear:2:0.1+mul",
        "--op softmax_backward --op log_softmax_backward --types f32",
    ],
)
def test_onednn_passes_verify(release, selection):
    outcome = release(
        "verify", "--backend", ONEDNN, "--shape=3x19x5", "--axis=1", *selection.split()
    )
    assert {result["verdict"] for result in outcome.results} == {"pass"}


# The harness lays the tensors out and oneDNN reads them by its own format tags, so both pass only
# if the layouts are the same, padding included.
@needs_onednn
@pytest.mark.parametrize("layout", ["blocked8", "blocked16"])
@pytest.mark.parametrize("axis", [1, 2])
@pytest.mark.parametrize(
    "op",
    [
        "softmax",
        "log_softmax",
        "softmax,param=post=linear:2:1+add,broadcast=0:5",
        "softmax_backward",
        "log_softmax_backward",
    ],
)
def test_blocked_layouts_are_onednns(release, op, axis, layout):
    case = f"op={op},types=f32,variant=default,shape=3x19x5,axis={axis},layout={layout}:{layout}"
    for backend in ("scalar", ONEDNN):
        # oneDNN's logarithm errs by 57 u, past the budget. A wrong layout is off by 1e6 or more.
        bound = ",max_ulp=1e4" if (backend, op) == (ONEDNN, "log_softmax") else ""
        outcome = release("replay", f"{case}{bound},pattern=timed_normal,seed=1,backend={backend}")
        assert "1 passed" in outcome.stdout


@needs_onednn
@pytest.mark.parametrize("op", ["log", "tanh", "sigmoid", "silu", "gelu", "gelu_tanh"])
def test_a_function_is_onednns(release, op):
    """Tightly enough to tell the two forms of GELU apart."""
    x = release.save("x.npy", np.linspace(2 if op == "log" else -4, 6, 500, dtype=np.float32))
    bound = ["--max-ulp=100"] if op == "log" else []  # oneDNN's errs by 58 ULP here
    [result] = release("verify", "--backend", ONEDNN, "--op", op, "--input", x, *bound).results
    assert result["verdict"] == "pass"


# The recipes are written once for all peers, so one library shows that they mean the right thing.
@needs_onednn
@pytest.mark.parametrize(
    ("op", "params", "others"),
    [
        ("logsumexp", "", []),
        ("attention_softmax", "scale=0.3", []),
        ("attention_softmax", "scale=0.3 causal=1", []),
        ("attention_softmax", "scale=0.3", [(1, 5, 19)]),
        ("attention_softmax", "scale=0.3 softcap=2 causal=1", [(3, 1, 19), (3, 1, 1)]),
    ],
)
def test_a_recipe_gives_our_output(release, op, params, others):
    random = np.random.default_rng(3)
    inputs = [np.float32(random.normal(1, 3, shape)) for shape in [(3, 5, 19), *others]]
    selection = ["--op", op, "--variant=default", *options(params)]
    assert_agree(
        release.compute(*selection, "--backend=scalar", inputs=inputs),
        release.compute(*selection, "--backend", ONEDNN, inputs=inputs),
    )


# Left out: types that we lack, mixed types, and Max and Min of other than two inputs.
ALONG_AXIS = "_axis_0 _axis_1 _axis_2 _default_axis _large_number _negative_axis"
EXTREMES = "_float16 _float32 _int16 _int32 _two_inputs"
ONNX_VARIATIONS = {
    "softmax": [*ALONG_AXIS.split(), "_example"],
    "log_softmax": [*ALONG_AXIS.split(), "_example_1"],
    "exp": ["", "_example"],
    "add": ["", "_bcast"],
    **dict.fromkeys(["sub", "mul", "div"], ("", "_bcast", "_example")),
    "pow": ["", "_bcast_array", "_bcast_scalar", "_example"],
    **dict.fromkeys(["max", "min"], tuple(EXTREMES.split())),
    "prelu": ["_broadcast", "_example"],
    **dict.fromkeys(["equal", "greater", "greater_equal", "less", "less_equal"], ("", "_bcast")),
}


@pytest.mark.parametrize(
    ("op", "variation"), [(op, each) for op, all_ in ONNX_VARIATIONS.items() for each in all_]
)
def test_onnx_node_case(release, op, variation):
    case = node_case(f"{op.replace('log_', 'log')}{variation}")
    axis = [f"--axis={case.attributes.get('axis', -1)}"] if "softmax" in op else []
    got = release.compute("--op", op, *axis, inputs=case.inputs)
    expected = case.output * np.uint8(255) if case.output.dtype == bool else case.output
    np.testing.assert_allclose(got, expected, rtol=1e-6, atol=1e-7, strict=True)
