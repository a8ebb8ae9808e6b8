"""What is compared: groups of cases, each a row of the summary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from measuring import ROOT, select


@dataclass(frozen=True)
class Bench:
    """One run of `ulpbench bench`. Groups that share it share its results."""

    ops: str
    types: str
    options: tuple[str, ...]
    our_variants: str = "default"


def bench(ops: str, types: str, variants: str = "default", **options: str) -> Bench:
    return Bench(ops, types, select(**options), variants)


@dataclass(frozen=True)
class Group:
    work: str
    benches: Sequence[Bench]
    variant: str = "default"
    least_length: int = 0  # of the last dimension
    most_peer_ulp: float = math.inf  # on the timed input
    by_bound: bool = False  # also compared with just the peers that meet our bound


FORWARD = "softmax log_softmax"
FUNCTIONS = "log tanh sigmoid silu gelu gelu_tanh"
NORMS = "rms_norm layer_norm"
COMPARISONS = "equal not_equal greater greater_equal less less_equal"
FLOATS = "f32 f16 bf16"

SHAPES = "32x1024 1024x49 1x32000 1024x1024"
PREFILL = "12x128x128 6x333x333 2x96x2500"
DECODE = "32x1x700 8x1x8192 8x4x3000"
SMALL, LARGE = "1x3072", "128x4096"
SMALL_ROWS, LARGE_ROWS = "1x4096", "512x1024"


def models(variants: str = "default", **options: str) -> list[Bench]:
    """The suite's shapes but for the largest, on which each case takes ten seconds."""
    rows = "4096x10 1024x49 512x128 256x197 1x1000 64x1024 16x4096 1x32000 1x151936"
    return [
        bench(FORWARD, "f32", variants, shape=shapes, axis=axis, **options)
        for shapes, axis in ((rows, "-1"), ("1x21x16384 8x128x49", "1"))
    ]


LARGEST_MODEL = bench(FORWARD, "f32", shape="256x151936")
# None of these shapes is in a suite.
KINDS = bench(
    FORWARD, "f32", "default fast", suite="models", shape="300x160 48x777 12x3000 1x1500 1x50257"
)
TENSORS = sorted((ROOT / "reference" / "tensors").glob("*.npy"))

GROUPS = {
    "kinds": Group(
        "f32 softmax and log_softmax, contiguous rows of 128 and more, every kind of row", [KINDS]
    ),
    "fast": Group(
        "`fast` on those rows of 256 and more", [KINDS], variant="fast", least_length=256
    ),
    "models": Group(
        "f32 softmax and log_softmax on `models`", [*models(suite="models"), LARGEST_MODEL]
    ),
    "threads": Group(
        "Every other one of those cases on two threads",
        models(suite="models", threads="2", shard="1/2"),
    ),
    "accurate": Group(
        "`accurate` on those shapes, N(0, 4²)", models("accurate"), variant="accurate"
    ),
    "real": Group(
        "f32 softmax and log_softmax on the real tensors",
        [Bench(FORWARD, "f32", tuple(f"--input={path}" for path in TENSORS))],
    ),
    "attention": Group(
        "attention_softmax with a scale, and a mask or `causal`, in prefill and decode",
        [
            bench(
                "attention_softmax",
                "f32",
                shape=f"{PREFILL} {DECODE}",
                param="scale=0.125 mask=f32",
            ),
            bench(
                "attention_softmax",
                "f32",
                shape=f"{PREFILL} {DECODE}",
                param="scale=0.125 causal=1",
            ),
            bench(
                "attention_softmax",
                "f32",
                shape="12x128x128:1x128x128 32x1x700:1x1x700",
                param="scale=0.125",
            ),
            bench(
                "attention_softmax",
                "f16 bf16",
                shape="12x128x128 32x1x700",
                param="scale=0.125 causal=1",
            ),
        ],
    ),
    "logsumexp": Group(
        "logsumexp",
        [
            bench("logsumexp", FLOATS, shape="32x1024 1024x49 1x32000"),
            bench("logsumexp", "f32", shape="1x21x4096", axis="1"),
        ],
    ),
    "placed": Group(
        "f32 softmax and log_softmax on misaligned and strided data",
        [
            bench(FORWARD, "f32", shape="2048x7 256x64 32x1024 1x32768", offset="1"),
            *(
                bench(FORWARD, "f32", shape="2048x7 256x64 32x1024", layout=f"{layout}:dense")
                for layout in ("padded", "stepped", "transposed")
            ),
        ],
    ),
    "untuned": Group(
        "The same on short rows, primes, one short row, and narrow and wide inner dimensions",
        [
            bench(FORWARD, "f32", shape=" ".join(f"2048x{length}" for length in range(2, 10))),
            bench(FORWARD, "f32", shape="512x17 256x61 64x257 16x1009 2x10007 1x2 1x10 1x37 1x100"),
            bench(
                FORWARD,
                "f32",
                shape="64x100x2 64x100x3 32x50x5 16x64x7 256x3x17 4x80x8400",
                axis="1",
            ),
        ],
    ),
    "narrow": Group(
        "f16, bf16, 8-bit and quantized softmax",
        [
            bench("softmax", "f16 bf16", shape=SHAPES),
            bench("softmax", "s8 u8", shape=SHAPES, param="dst_scale=0.0078125"),
            bench("quantized_softmax", "s8 u8", shape=SHAPES),
        ],
    ),
    "costly": Group(
        "log_softmax_backward, pow, s32 div, comparisons",
        [
            bench("log_softmax_backward pow", "f32", shape=SHAPES),
            bench("div", "s32", shape=SHAPES),
            bench("log_softmax_backward pow", "f16 bf16", shape="32x1024"),
            bench(COMPARISONS, "f32:u8", shape="32x1024 1024x1024"),
            bench("equal greater", "f16:u8 s32:u8 s16:u8 s8:u8 u8", shape="32x1024"),
        ],
    ),
    "others": Group(
        "softmax_backward, f64, the other binary operations",
        [
            bench("softmax_backward add max", "f32", shape=SHAPES),
            bench("softmax log_softmax exp", "f64", shape=SHAPES),
            bench("softmax_backward div", "f16 bf16", shape="32x1024"),
            bench("sub mul div min squared_diff prelu", "f32", shape="32x1024"),
            bench("add mul max squared_diff prelu", "f16 s32 s16", shape="32x1024"),
        ],
    ),
    "exp": Group(
        "exp, against peers within 3 ULP", [bench("exp", FLOATS, shape=SHAPES)], most_peer_ulp=3
    ),
    "functions": Group(
        "log and the activations: small and large, in each type, on one thread and two",
        [bench(FUNCTIONS, FLOATS, shape=f"{SMALL} {LARGE}", threads=count) for count in "12"],
        by_bound=True,
    ),
    "norms": Group(
        "rms_norm and layer_norm, likewise",
        [bench(NORMS, FLOATS, shape=f"{SMALL_ROWS} {LARGE_ROWS}", threads=count) for count in "12"],
        by_bound=True,
    ),
}

# Arguments of scripts/adversary.py.
CLIFFS = [
    select(op=FORWARD, walk="rows packed_rows columns", trials="28"),
    select(op=f"{FUNCTIONS} {NORMS}", walk="rows", trials="16"),
]
