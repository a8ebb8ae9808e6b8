"""verify, judge and replay, on right and wrong functions."""

import json
import math
import pickle
import re

import ml_dtypes
import numpy as np
import pytest
import ulpbench

each_build = pytest.mark.usefixtures("each_build")
release_build = pytest.mark.usefixtures("release_build")
X = np.random.default_rng(1).normal(size=(3, 5)).astype(np.float32)


def naive(x):
    e = np.exp(x)
    return e / e.sum(-1, keepdims=True)


def softmax(x, axis=-1):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def layer_norm(x, gamma, beta, epsilon):
    assert gamma.shape == beta.shape == x.shape[-1:]
    d = x.astype(np.float64) - x.mean(-1, np.float64, keepdims=True)
    return (d / np.sqrt((d * d).mean(-1, keepdims=True) + epsilon) * gamma + beta).astype(x.dtype)


def exp(x):
    return np.exp(x.astype(np.float64)).astype(x.dtype)


@release_build
def test_a_naive_softmax_is_shrunk_and_its_advice_holds():
    result = ulpbench.verify(naive, op="softmax", quick=True)
    assert not result and result.verdict == "fail" and result.max_ulp == math.inf
    assert len(result.failure["values"]) <= 2 and "maximum" in result.failure["cause"]
    assert result.failure["replay"] in result and result.failure["passes_with"] in result
    assert not eval(result.failure["replay"])
    assert eval(result.failure["replay"], {"ulpbench": ulpbench, "naive": softmax})
    assert eval(f"ulpbench.verify(naive, 'softmax', quick=True, {result.failure['passes_with']})")


@each_build
def test_a_function_without_an_axis_gets_dense_matrices():
    shapes = set()

    def honest(x):
        assert x.flags.c_contiguous and x.flags.writeable and x.dtype == np.float32
        shapes.add(x.shape)
        return softmax(x)

    result = ulpbench.verify(honest, op="softmax", quick=True)
    assert result.passed and 1 < result.max_ulp < 1000, result
    assert all(rows and length for rows, length in shapes) and (1, 10000019) in shapes


@release_build
def test_sweeps_and_the_search_for_a_domain_give_matrices_too():
    def clamped(x):
        assert x.ndim == 2
        return exp(np.minimum(x, 8))

    result = ulpbench.verify(clamped, op="exp", types="f16", quick=True)
    assert "domain=-inf:8" in result.failure["passes_with"]


@release_build
def test_a_fault_in_a_large_tensor_is_found():
    result = ulpbench.verify(lambda x: exp(x) * np.float32(1 + (x.size > 1 << 20)), op="exp")
    assert result.failure["kind"] == "accuracy"


@release_build
def test_a_function_that_takes_an_axis_gets_others():
    result = ulpbench.verify(lambda x, axis: softmax(x), op="softmax", quick=True)
    assert "axis other than the last" in result.failure["cause"]
    assert eval(result.failure["replay"], {"ulpbench": ulpbench, "f": softmax})


@release_build
def test_strides_and_broadcasts_come_with_their_claim():
    options = {"quick": True, "claims": "strided"}
    assert ulpbench.verify(np.add, op="add", types="s16", **options)
    assert not ulpbench.verify(lambda a, b: a + b * (a.shape == b.shape), "add", **options)
    in_memory_order = ulpbench.verify(
        lambda x: exp(x.ravel("K")).reshape(x.shape), "exp", **options
    )
    assert "not dense" in in_memory_order.failure["cause"]


@each_build
def test_a_given_axis_may_be_built_in():
    options = {"op": "softmax", "shapes": (4, 5, 6), "axis": 1}
    assert ulpbench.verify(lambda x: softmax(x, 1), **options)
    assert not ulpbench.verify(lambda x: softmax(x, 2), **options)
    result = ulpbench.verify(lambda x: naive(x.T).T, op="softmax", shapes="4x5", axis=0)
    assert ",axis=0," in result.failure["replay"]
    result = ulpbench.verify(lambda x: softmax(x, 0), op="softmax", inputs=X[0], max_ulp=0)
    assert result.failure["ulp"] < 4


@each_build
def test_a_function_of_one_shape_still_gets_its_failure():
    result = ulpbench.verify(lambda x: naive(x.reshape(2, 300)), op="softmax", shapes=[(2, 300)])
    assert "shape=2x300" in result.failure["replay"]


@each_build
def test_parameters_are_passed_by_name_or_built_in():
    options = {"op": "layer_norm", "shapes": (4, 9)}
    assert ulpbench.verify(layer_norm, **options)
    assert not ulpbench.verify(lambda x, g, b, epsilon: layer_norm(x, g, b, 1e-5), **options)
    assert ulpbench.verify(lambda *operands: layer_norm(*operands, 1e-5), **options)
    options["params"] = {"epsilon": 0.25}
    assert ulpbench.verify(lambda *operands: layer_norm(*operands, 0.25), **options)
    assert not ulpbench.verify(lambda *operands: layer_norm(*operands, 1e-5), **options)


@each_build
def test_inputs_that_parameters_add():
    def attention(x, *, scale, mask=None):
        return softmax(scale * x + (0 if mask is None else mask))

    options = {"op": "attention_softmax", "inputs": [X, X[0]], "params": {"scale": 0.5}}
    assert ulpbench.verify(attention, **options)
    assert not ulpbench.verify(lambda x, mask: softmax(x / 2), **options)
    narrow = ulpbench.verify(
        lambda x, mask: attention(x.astype(np.float32), scale=0.5, mask=mask).astype(x.dtype),
        **options | {"inputs": [X.astype(np.float16), X[0]]},
    )
    assert narrow and [record["types"] for record in narrow.records] == ["f16"]
    unaware = ulpbench.verify(softmax, **options)
    assert unaware.verdict == "skip" and not unaware.passed and "mask" in unaware
    assert math.isnan(unaware.max_ulp)
    options = {"op": "softmax", "shapes": (2, 3), "params": {"post": "mul+sum"}}
    assert ulpbench.verify(lambda x, m, y: softmax(x) * m + y, **options, claims="domain=finite")


@each_build
def test_several_outputs_and_reductions():
    def terms(x, max):
        y = exp(x - max)
        return y, y.sum(-1)

    options = {"op": "raddstoreexpminusmax", "shapes": (3, 7)}
    assert ulpbench.verify(terms, **options)
    assert not ulpbench.verify(lambda x, m: (terms(x, m)[0], terms(x, m)[1] + 1), **options)
    with pytest.raises(TypeError, match=r"tuple of \(y, sum\)"):
        ulpbench.verify(lambda x, m: terms(x, m)[0], **options)
    assert ulpbench.verify(np.less, op="less", shapes="4x1:1x5")
    assert not ulpbench.verify(np.less_equal, op="less", inputs=[X, X])


@each_build
def test_every_16_bit_input():
    seen = {np.float16: set(), ml_dtypes.bfloat16: set()}

    def recorded(x):
        seen[x.dtype.type].update(x.view(np.uint16)[0].tolist())
        return exp(x).astype(np.float32)

    result = ulpbench.verify(recorded, op="exp", types=list(seen), exhaustive=True)
    assert result.passed and result.max_ulp <= 0.51, result
    assert [len(bits) for bits in seen.values()] == [1 << 16] * 2


@each_build
def test_bounds_seeds_and_references():
    def inputs_of(**options):
        kept = []
        assert ulpbench.verify(lambda x: kept.append(x) or exp(x), "exp", shapes=[9], **options)
        return np.array(kept).tobytes()

    assert inputs_of() == inputs_of(seed=1) != inputs_of(seed=2)
    assert not ulpbench.verify(exp, op="exp", inputs=X, max_ulp=0)
    assert not ulpbench.verify(exp, op="exp", inputs=X, claims=["max_ulp=0.01"])
    assert ulpbench.verify(np.arcsinh, reference="libmpfr.so.6:mpfr_asinh", inputs=X)
    assert not ulpbench.verify(np.sinh, reference="libmpfr.so.6:mpfr_asinh", inputs=X)


@each_build
def test_a_changed_input_is_caught():
    def in_place(x):
        x[...] = exp(x)
        return x

    assert ulpbench.verify(in_place, op="exp", inputs=X).failure["kind"] == "input_modified"
    assert ulpbench.verify(in_place, op="exp", inputs=X, claims="in_place")


@each_build
def test_a_stale_cache_is_caught():
    cache = {}
    result = ulpbench.verify(lambda x: cache.setdefault(x.shape, exp(x)), op="exp", shapes=[5])
    assert not result.passed and "fresh process" not in result


@release_build
@pytest.mark.parametrize(
    ("function", "kind", "message"),
    [
        (lambda x: np.exp(x.astype(np.float64)), TypeError, "float64.*rounding it"),
        (lambda x: exp(x).astype(np.float16), TypeError, "float16, where float32"),
        (lambda x: exp(x).astype(ml_dtypes.bfloat16), TypeError, "bfloat16, where float32"),
        (lambda x: exp(x).astype(np.complex64), TypeError, "complex64"),
        (lambda x: exp(x).view(np.int32), TypeError, "int32"),
        (lambda x: None, TypeError, "None"),
        (lambda x: exp(x).T, ValueError, r"\(5, 3\), where \(3, 5\)"),
        (lambda x: exp(x)[:1], ValueError, r"\(1, 5\)"),
        (lambda x: [exp(x)], ValueError, r"\(1, 3, 5\)"),
    ],
)
def test_a_wrong_shape_or_type_is_never_mended(function, kind, message):
    with pytest.raises(kind, match=message):
        ulpbench.verify(function, op="exp", inputs=X)


@release_build
@pytest.mark.parametrize(
    "form", [np.ndarray.tolist, np.asfortranarray, memoryview, lambda y: y.astype(">f4")]
)
def test_a_result_is_anything_that_numpy_takes(form):
    assert ulpbench.verify(lambda x: form(exp(x)), op="exp", inputs=X).max_ulp <= 0.5


@each_build
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"op": "sofmax"}, "unknown operation 'sofmax'"),
        ({}, "needs one operation"),
        ({"op": "exp", "types": "s8"}, "does not take the types s8"),
        ({"op": "exp", "claims": "overread=16"}, "plain arrays"),
        ({"op": "exp", "params": {"scale": 2}}, "scale"),
        ({"op": "exp", "inputs": np.arange(3)}, "i8|int64|s64"),
        ({"op": "exp", "inputs": []}, "empty"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(ValueError, match=message):
        ulpbench.verify(exp, **options)


@each_build
def test_replay_of_the_users_own_array():
    x = np.linspace(-1, 1, 40000, dtype=np.float32)

    def f(x):
        return exp(x) * np.float32(1 + (x.size == 40000))

    line = ulpbench.verify(f, op="exp", inputs=x).failure["replay"]
    assert not eval(line, {"ulpbench": ulpbench, "f": f, "inputs": x})
    assert eval(line, {"ulpbench": ulpbench, "f": exp, "inputs": x})
    with pytest.raises(ulpbench.Error, match="needs the inputs"):
        eval(line, {"ulpbench": ulpbench, "f": f, "inputs": None})


@each_build
def test_judge(tmp_path):
    assert ulpbench.judge(X, softmax(X), op="softmax").max_ulp < 4
    assert ulpbench.judge(X.T, softmax(X).T, op="softmax", axis=0)
    assert not ulpbench.judge(X, softmax(X, 0), op="softmax")
    operands = [X, X[0], X[1]]
    y = layer_norm(*operands, 0.5)
    assert ulpbench.judge(operands, y, op="layer_norm", params={"epsilon": 0.5})
    assert not ulpbench.judge(operands, y, op="layer_norm")
    narrow = X.astype(ml_dtypes.bfloat16)
    np.save(tmp_path / "y.npy", exp(narrow))
    (record,) = ulpbench.judge(narrow, tmp_path / "y.npy", op="exp").records
    assert (record["verdict"], record["types"]) == ("pass", "bf16")
    assert ulpbench.verify(exp, op="exp", inputs=narrow).records[0]["types"] == "bf16"
    assert ulpbench.verify(exp, op="exp", inputs=tmp_path / "y.npy").records[0]["types"] == "bf16"
    with pytest.raises(ulpbench.Error, match="shape"):
        ulpbench.judge(X, X.T, op="exp")
    with pytest.raises(TypeError, match="array or a path"):
        ulpbench.judge([1.0, 2.0], [3.0, 4.0], op="exp")


@release_build
def test_a_result_is_plain_data_and_asserts():
    result = ulpbench.judge(X, X, op="exp")
    assert json.loads(json.dumps(result.document))["results"] == result.records
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.document) == (str(result), result.document)
    with pytest.raises(AssertionError, match=re.escape(result)):
        result.assert_passed()
    ulpbench.judge(X, exp(X), op="exp").assert_passed()
    skipped = ulpbench.judge(X, exp(X), op="exp", claims="domain=100:101")
    assert skipped.verdict == "skip" and not skipped
    with pytest.raises(AssertionError):
        skipped.assert_passed()


@release_build
def test_replay_of_a_function_that_takes_no_keyword():
    case = "op=exp,types=f32,backend=python:f,variant=default,shape=1,values=0"
    assert ulpbench.replay(lambda x, /: exp(x), case)
