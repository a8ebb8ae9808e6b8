"""attention_softmax, logsumexp and the norms against NumPy, and through every command."""

import numpy as np
import pytest
from small_kernels import backend, replayed

INF = np.inf


def attention(x, mask=0, sink=-INF, scale=1, softcap=0, causal=0):
    w = np.float64(x) * np.float32(scale)
    w = (softcap * np.tanh(w / softcap) if softcap else w) + mask
    q, k = x.shape[-2:]
    w = np.where(np.tri(q, k, k - q, dtype=bool) | (not causal), w, -INF)
    peak = np.maximum(np.maximum(w.max(-1, keepdims=True), sink), -1e300)
    terms = np.exp(w - peak)
    return terms / np.maximum(terms.sum(-1, keepdims=True) + np.exp(sink - peak), 1e-300)


def layer_norm(x, gamma, beta, epsilon=1e-5):
    deviations = x - x.mean(-1, keepdims=True)
    return gamma * deviations / np.sqrt((deviations**2).mean(-1, keepdims=True) + epsilon) + beta


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, "f4")


def judged(ulpbench, op, inputs, y, *more, **params):
    files = [f"--input={ulpbench.save(f'input{i}.npy', each)}" for i, each in enumerate(inputs)]
    settings = [f"--param={name}={value}" for name, value in params.items()]
    output = ulpbench.save("y.npy", np.asarray(y, inputs[0].dtype))
    outcome = ulpbench(
        "judge", "--op", op, *files, *settings, "--output", output, *more, status=None
    )
    assert outcome.results, outcome.stderr
    return outcome.results[0]


def is_correctly_rounded(ulpbench, op, inputs, y, **params):
    return judged(ulpbench, op, inputs, y, "--max-ulp=0.501", **params)["verdict"] == "pass"


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize(
    ("shape", "mask_shape", "sink_shape"),
    [((2, 3, 4, 9), (2, 1, 1, 9), (3, 1, 1)), ((2, 7, 3), (7, 3), (2, 7, 1)), ((5, 5), (5, 1), ())],
)
def test_attention_is_as_defined(ulpbench, dtype, shape, mask_shape, sink_shape):
    x, sink = 9 * normal(*shape).astype(dtype), normal(*sink_shape).astype(dtype)
    mask = np.where(normal(*mask_shape) > 1, -INF, normal(*mask_shape))
    params = {"scale": -0.3, "softcap": 2, "causal": 1}
    y = attention(x, mask, sink, **params)
    assert is_correctly_rounded(ulpbench, "attention_softmax", [x, mask, sink], y, **params)
    wrong = attention(x, mask, sink + 0.1, **params)
    assert (
        judged(ulpbench, "attention_softmax", [x, mask, sink], wrong, **params)["verdict"] == "fail"
    )


def test_a_claim_allows_for_rounding_w_only_where_it_is_rounded(release):
    x = np.float32([[1000.1, 1000.2, 1000.3]])
    rounded = attention(x * np.float32(0.7))
    assert is_correctly_rounded(release, "attention_softmax", [x], rounded, scale=0.7)
    nudged = attention(np.nextafter(x, np.float32([0, 0, INF])), scale=0.5)
    result = judged(release, "attention_softmax", [x], nudged, "--max-ulp=6", scale=0.5)
    assert result["verdict"] == "fail"


@pytest.mark.parametrize(("y", "verdict"), [(0.25, "pass"), (0, "fail"), (0.5, "fail")])
def test_a_row_of_finite_masks_still_adds_up(release, y, verdict):
    inputs = [normal(1, 4), np.finfo("f4").min]
    assert judged(release, "attention_softmax", inputs, np.full((1, 4), y))["verdict"] == verdict


def test_causal_rows_keep_their_places_in_slabs_and_pieces(release):
    x = np.tile(normal(1, 1, 2100), (2, 2200, 1))
    sink = normal(2, 1, 1)
    y = attention(x, 0, sink, causal=1)
    y[1, 2000, 1901] = y[1, 2000, 1900]
    result = judged(release, "attention_softmax", [x, np.float32(0), sink], y, causal=1)
    assert result["failure"]["element"] == "y[1, 2000, 1901]"


def test_norms_and_logsumexp_are_as_defined(ulpbench):
    x, gamma, beta = 30 + normal(3, 2, 37), normal(37), normal(1, 37)
    wide, epsilon = np.float64(x), np.float64(np.float32(1e-5))
    y = layer_norm(wide, gamma, beta, epsilon)
    assert is_correctly_rounded(ulpbench, "layer_norm", [x, gamma, beta], y)
    y = gamma * wide / np.sqrt((wide**2).mean(-1, keepdims=True) + 2)
    assert is_correctly_rounded(ulpbench, "rms_norm", [x, gamma], y, epsilon=2)
    y = np.logaddexp.reduce(wide, axis=0)
    assert judged(ulpbench, "logsumexp", [x], y, "--axis=0", "--max-ulp=0.501")["verdict"] == "pass"


@pytest.mark.parametrize(("length", "offset"), [(4, 4e4), (768, 300), (4096, 1e3), (4096, 4e4)])
def test_one_pass_variance_fails_where_two_passes_do_not(release, length, offset):
    inputs = x, gamma, beta = (
        np.float32(offset) + normal(4, length),
        normal(length),
        normal(1, length),
    )
    assert judged(release, "layer_norm", inputs, layer_norm(*inputs))["verdict"] == "pass"
    mean = x.mean(-1, keepdims=True)
    variance = np.maximum((x**2).mean(-1, keepdims=True) - mean**2, 0)
    result = judged(
        release, "layer_norm", inputs, gamma * (x - mean) / np.sqrt(variance + 1e-5) + beta
    )
    assert result["verdict"] == "fail" and "E[x^2] - mean^2" in result["failure"]["cause"]


@pytest.mark.parametrize("length", [64, 4096, 32000])
def test_a_small_factor_on_a_norm_fails(release, length):
    x, gamma, beta = normal(2, length), normal(length), normal(1, length)
    y = layer_norm(x, gamma * 1.0002, beta)
    assert judged(release, "layer_norm", [x, gamma, beta], y)["verdict"] == "fail"


def test_overflowing_squares_pass_with_a_note_but_break_a_claim(release):
    inputs = [np.float32([1e30, -1e30]), np.float32([1, 1])]
    result = judged(release, "rms_norm", inputs, [0, 0])
    assert result["verdict"] == "pass" and "overflows" in " ".join(result["notes"])
    assert judged(release, "rms_norm", inputs, [0, 0], "--max-ulp=3")["verdict"] == "fail"
    assert judged(release, "rms_norm", inputs, [0.5, -0.5])["verdict"] == "fail"


@pytest.mark.parametrize("y", [[1 + 2**-23, 0], [1, -1e-45]])
def test_a_probability_outside_its_range_fails(release, y):
    assert judged(release, "attention_softmax", [np.float32([0, -200])], y)["verdict"] == "fail"


@pytest.mark.parametrize(("y", "verdict"), [(-INF, "pass"), (np.nan, "pass"), (0, "fail")])
def test_log_sum_of_a_masked_row(release, y, verdict):
    result = judged(release, "logsumexp", [np.float32([-INF, -INF])], [y])
    assert result["verdict"] == verdict
    assert ("infinite maximum" in " ".join(result.get("notes", []))) == np.isnan(y)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("attention_softmax --param=softcap=-1 --values=1", "softcap=-1 is impossible"),
        ("attention_softmax --param=scale=1e39 --values=1", "finite f32"),
        ("attention_softmax --param=causal=2 --values=1", "0 or 1"),
        ("attention_softmax --values=1,2 --values=0 --values=1,2", "sink has the shape 2"),
        ("attention_softmax --values=[[1,2]] --axis=0", "last axis only"),
        ("rms_norm --param=epsilon=-1 --values=1 --values=1", "not negative"),
        ("rms_norm --values=1,2 --values=1,2,3", "gamma has the shape 3"),
        ("layer_norm --values=1,2 --values=1,2", "takes 3 inputs"),
    ],
)
def test_refusals(release, arguments, words):
    assert words in release.refuses("run", "--op", *arguments.split())


def test_further_shapes_bring_in_the_mask_and_the_sink(ulpbench):
    selection = ["--backend=faulty-textbook", "--variant=sink_per_block"]
    (result,) = ulpbench("verify", *selection, "--shape=2x3x40:1x1x40:2x1x1", status=1).results
    assert result["params"] == "mask=f32,sink=f32"
    assert replayed(ulpbench, result)["verdict"] == "fail"


@pytest.mark.parametrize("op", ["attention_softmax", "logsumexp", "rms_norm", "layer_norm"])
def test_they_are_timed(release, op):
    selection = ["--backend=scalar", "--types=f32", "--op", op, "--shape=2x4x24"]
    assert {r["verdict"] for r in release("bench", *selection).results} == {"pass"}


def test_log_sum_may_round_its_steps_to_16_bits(release):
    x = normal(500, 5).astype("f2")
    peak = x.max(-1, keepdims=True)
    y = peak + np.log(np.exp(x - peak).sum(-1, keepdims=True, dtype="f4").astype("f2"))
    assert judged(release, "logsumexp", [x], y)["verdict"] == "pass"


def test_an_infinity_is_no_small_error_where_terms_cancel(release):
    inputs = [np.float32([-1, 0, 1]), np.float32([1, 1, 1]), np.float32([0, 1e-30, 0])]
    y = layer_norm(*inputs)
    y[1] = INF
    assert judged(release, "layer_norm", inputs, y)["verdict"] == "fail"


def test_pick_takes_the_form_that_meets_the_bound(release):
    selection = ["--backend=textbook", "--op=attention_softmax", "--types=f32", "--shape=4x300"]
    assert "attention_rounds_once" in release("pick", *selection, "--max-ulp=6").stdout


def test_gate_sees_a_norm_lose_digits_within_its_budget(release):
    body = """
      const float *g = call->inputs[1]->data, *b = call->inputs[2]->data;
      for (; rows--; x += n, y += n) {
        SUM mean = 0, squares = 0;
        for (size_t i = 0; i < n; i++) mean += x[i];
        mean /= n;
        for (size_t i = 0; i < n; i++) squares += (x[i] - mean) * (x[i] - mean);
        const SUM scale = 1 / sqrt(squares / n + call->params[ULPB_EPSILON]);
        for (size_t i = 0; i < n; i++) y[i] = (x[i] - mean) * scale * g[i] + b[i];
      }"""
    base, candidate = (
        backend(release, "layer_norm", {"default": body.replace("SUM", name)}, name=name)
        for name in ("double", "float")
    )
    for name in (base, candidate):
        release("verify", "--backend", name, "--shape=8x500", f"--json={name.stem}.json")
    release("gate", "double.json", "double.json")
    release("gate", "double.json", "float.json", status=1)


def test_a_product_that_is_rounded_to_f16_may_overflow(release):
    inputs = [np.float16([0, 0, -2]), np.float16([0, 0, 65504]), np.float16([0, 0, 65504])]
    result = judged(release, "layer_norm", inputs, [0, 0, -INF])
    assert result["verdict"] == "pass" and "overflows" in " ".join(result["notes"])


def test_a_score_may_overflow_before_it_is_masked(release):
    inputs = [np.float32([3e38]), np.float32([-INF])]
    assert judged(release, "attention_softmax", inputs, [np.nan], scale=2)["verdict"] == "pass"
    assert judged(release, "attention_softmax", inputs, [np.nan])["verdict"] == "fail"


@pytest.mark.parametrize(
    ("op", "x", "y", "words", "is_named"),
    [
        ("attention_softmax", [-INF, -INF], [0.5, 0.5], "must give zeros", True),
        ("exp", [1], [-0.0], "wrong sign", False),
        ("softmax", [0, 0], [-0.0, 0.5], "wrong sign", False),
        ("sigmoid", [-200], [-0.0], "wrong sign", True),
    ],
)
def test_a_cause_agrees_with_the_exact_value(release, op, x, y, words, is_named):
    assert (words in judged(release, op, [np.float32(x)], y)["failure"]["cause"]) == is_named


@pytest.mark.parametrize("more", [[], ["--max-ulp=4"]])
@pytest.mark.parametrize(
    ("op", "inputs", "first", "infinity"),
    [
        ("layer_norm", [[-1e4, 1e4], [1, 1], [0, INF]], -1, INF),
        ("softmax_backward", [[0.5, 0.5], [INF, 0]], np.nan, -INF),
    ],
)
def test_a_number_for_an_infinity_fails(release, op, inputs, first, infinity, more):
    inputs = [np.float32(each) for each in inputs]
    verdicts = [judged(release, op, inputs, [first, y], *more)["verdict"] for y in (infinity, 7)]
    assert verdicts == ["pass", "fail"]
