"""Families of rows with free parameters, which scripts/adversary.py searches.

An input is N(0, 4²) after a few effects. Each effect has a family, and three parameters in [0, 1].
At 0.5 each, a family gives the rows on which kernels most often stumble.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]
MOST_EFFECTS = 3


@dataclass(frozen=True)
class ElementType:
    stored: type[np.generic]  # in the file, which ulpbench converts
    highest: float
    least_normal: float
    digits: int


F32 = ElementType(np.float32, float(np.finfo(np.float32).max), 2.0**-126, 24)
TYPES = {
    "f64": ElementType(np.float64, float(np.finfo(np.float64).max), 2.0**-1022, 53),
    "f32": F32,
    "f16": ElementType(np.float16, 65504, 2.0**-14, 11),
    "bf16": replace(F32, highest=2.0**128 - 2.0**120, digits=8),
    "s32": replace(F32, stored=np.int32),
    "s16": replace(F32, stored=np.int16),
    "s8": replace(F32, stored=np.int8),
    "u8": replace(F32, stored=np.uint8),
}


@dataclass(frozen=True)
class Rows:
    x: Array  # a line in each row
    type: ElementType
    random: np.random.Generator

    @property
    def place(self) -> Array:
        """Of each element in its line, in [0, 1)."""
        return np.broadcast_to(np.arange(self.x.shape[1]) / self.x.shape[1], self.x.shape)

    def uniform(self) -> Array:
        return self.random.random(self.x.shape)

    def per_line(self) -> Array:
        return self.random.random((len(self.x), 1))

    def arithmetic(self) -> ElementType:
        return self.type if self.type.digits > F32.digits else F32

    def masked(self, where: npt.NDArray[np.bool_], which: float) -> tuple[Array, str]:
        values = [-100, -1e4, -1e9, -self.type.highest, -math.inf, -math.inf]
        value = max(pick(values, which), -self.type.highest) if which < 4 / 6 else -math.inf
        return np.where(where, self.x + value, self.x), f"{value:.3g}"


def pick(choices: Sequence[float], fraction: float) -> float:
    return choices[min(int(fraction * len(choices)), len(choices) - 1)]


def scaled(low: float, high: float, fraction: float) -> float:
    """From `low` to `high` on a logarithmic scale."""
    return math.exp(math.log(low) * (1 - fraction) + math.log(high) * fraction * (1 - 1e-15))


def signed(value: float, fraction: float) -> float:
    return value if fraction >= 0.5 else -value


# Each family gives new rows, and says in words what it did.
Family = Callable[[Rows, float, float, float], tuple[Array, str]]


def spread(rows: Rows, a: float, _b: float, _c: float) -> tuple[Array, str]:
    factor = scaled(0.25, 400, a)
    return rows.x * factor, f"times {factor:.3g}"


def offset(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    shift = -signed(scaled(4, 1e4, a), b)
    return rows.x + shift, f"plus {shift:.3g}"


def line_offsets(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    size = scaled(4, 4000, a)
    if b < 0.25:
        drift = signed(size, 4 * b)
        return rows.x + drift * np.arange(len(rows.x))[:, None], f"each line {drift:+.3g} further"
    return rows.x + size * (2 * rows.per_line() - 1), f"lines offset within ±{size:.3g}"


def ramp(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    rise = signed(scaled(10, 1e4, a), b)
    return rows.x + rise * (rows.place - 1), f"a ramp of {rise:.3g} in all"


def steps(rows: Rows, a: float, b: float, c: float) -> tuple[Array, str]:
    height, width = scaled(10, 400, a), round(scaled(2, 2048, b))
    step = np.arange(rows.x.shape[1]) // width
    shape, levels = ("stairs", step) if c >= 0.5 else ("a square wave", -(step % 2))
    return rows.x + height * levels, f"{shape}, {height:.3g} high and {width} wide"


def spike(rows: Rows, a: float, b: float, c: float) -> tuple[Array, str]:
    height, place = scaled(20, 500, a), 1 - abs(2 * b - 1)
    spot = np.rint((rows.x.shape[1] - 1) * (rows.per_line() if c > 0.75 else place))
    where = "anywhere" if c > 0.75 else f"at {place:.0%} of the line"
    return rows.x + height * (
        np.arange(rows.x.shape[1]) == spot
    ), f"a spike of {height:.3g} {where}"


def masked_ends(rows: Rows, a: float, b: float, c: float) -> tuple[Array, str]:
    end = b + (1 - b) * min(2 * c, 1)
    x, value = rows.masked((rows.place < b) | (rows.place > end), a)
    return x, f"a mask of {value} outside {b:.0%} to {end:.0%} of the line"


def masked_tail(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    x, value = rows.masked(rows.place > rows.per_line() * min(2 * b, 1), a)
    return x, f"a mask of {value} from a random place in the first {min(2 * b, 1):.0%}"


def scatter(rows: Rows, share: float) -> tuple[npt.NDArray[np.bool_], str]:
    """From one element in 2,000 to all but that, with one in eight at 0.5."""
    odds = scaled(1 / 2000, 1 / 7, 2 * share) if share < 0.5 else scaled(1 / 7, 2000, 2 * share - 1)
    chance = odds / (1 + odds)
    return rows.uniform() < chance, f"{100 * chance:.3g}% of places"


def masked_at_random(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    where, places = scatter(rows, b)
    x, value = rows.masked(where, a)
    return x, f"a mask of {value} in {places}"


def masked_lines(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    x, value = rows.masked(np.broadcast_to(rows.per_line() < b, rows.x.shape), 1 - a / 2)
    return x, f"a mask of {value} over {b:.0%} of whole lines"


def subnormal_results(rows: Rows, a: float, b: float, c: float) -> tuple[Array, str]:
    """Or terms that are only just normal, and underflow when they are divided by the sum."""
    depth = math.log(rows.arithmetic().least_normal) + 40 * (a - 0.6)
    where, places = scatter(rows, min(b + 0.1, 1))
    top = rows.x.max(axis=1, keepdims=True) if c >= 0.25 else 0
    below = "from the maximum" if c >= 0.25 else "itself"
    x = np.where(where, top + depth + 8 * (rows.uniform() - 0.5), rows.x)
    return x, f"about {depth:.3g} {below} in {places}"


def tiny(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    """Subnormal, or so small that a square or a cube is."""
    size = rows.type.least_normal ** pick([1 / 3, 1 / 2, 1, 1], a) / scaled(1, 4096, 4 * a % 1) / 16
    where, places = scatter(rows, min(2 * b, 1))
    return np.where(where, rows.x * size, rows.x), f"times {size:.3g} in {places}"


def huge(rows: Rows, a: float, b: float, _c: float) -> tuple[Array, str]:
    size = scaled(1e3, rows.type.highest / 16, a)
    where, places = scatter(rows, min(2 * b, 1))
    return np.where(where, rows.x * size, rows.x), f"times {size:.3g} in {places}"


def special(value: float) -> Family:
    def family(rows: Rows, a: float, _b: float, _c: float) -> tuple[Array, str]:
        where, places = scatter(rows, a)
        return np.where(where, value, rows.x), f"{value} in {places}"

    return family


FAMILIES: Sequence[Family] = [
    *(spread, offset, line_offsets, ramp, steps, spike),
    *(masked_ends, masked_tail, masked_at_random, masked_lines),
    *(subnormal_results, tiny, huge, special(math.nan), special(math.inf), special(0)),
]


@dataclass(frozen=True)
class Effect:
    family: Family
    parameters: tuple[float, ...] = (0.5, 0.5, 0.5)
    period: int = 1  # it takes one line in this many, which defeats a guess from the line before


Candidate = tuple[Effect, ...]


def any_effect(random: np.random.Generator) -> Effect:
    family = FAMILIES[int(random.integers(len(FAMILIES)))]
    return Effect(family, tuple(random.random(3)), int(random.choice([1, 1, 1, 2, 5])))


def mutated(parent: Candidate, other: Candidate, random: np.random.Generator) -> Candidate:
    effects = list(parent)
    index = int(random.integers(len(effects)))
    move = random.random()
    if move < 0.35 and len(effects) < MOST_EFFECTS:
        added = other[int(random.integers(len(other)))] if move < 0.2 else any_effect(random)
        effects.insert(int(random.integers(len(effects) + 1)), added)
    elif move < 0.45 and len(effects) > 1:
        del effects[index]
    elif move < 0.55:
        effects[index] = replace(effects[index], period=int(random.choice([1, 2, 3, 5, 17])))
    else:
        moved = effects[index].parameters + random.normal(0, random.choice([0.05, 0.25]), 3)
        effects[index] = replace(effects[index], parameters=tuple(moved.clip(0, 1)))
    return tuple(effects)


def in_domain(op: str, x: Array) -> Array:
    """A backward pass takes the forward one's output, and some functions only positive numbers."""
    if op.endswith("softmax_backward"):
        with np.errstate(all="ignore"):
            shifted = x - x.max(axis=1, keepdims=True)
            logarithms = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        return np.array(logarithms if op.startswith("log") else np.exp(logarithms))
    return np.abs(x) if op in ("log", "log2", "log10", "log1p", "sqrt", "rsqrt", "pow") else x


def as_stored(x: Array, element: ElementType) -> npt.NDArray[np.generic]:
    if issubclass(element.stored, np.integer):
        limits = np.iinfo(element.stored)
        centred = np.nan_to_num(x) + (128 if limits.min == 0 else 0)
        return np.array(np.rint(centred.clip(limits.min, limits.max)), element.stored)
    finite = x.clip(-element.highest, element.highest)
    return np.where(np.isinf(x), x, finite).astype(element.stored)


def make_lines(
    candidate: Candidate, lines: int, length: int, element: ElementType, seed: int
) -> tuple[Array, str]:
    random = np.random.default_rng(seed)
    x = random.normal(0, 4, (lines, length))
    words = []
    for effect in candidate:
        taken = slice(min(effect.period, lines) - 1, None, effect.period)
        with np.errstate(all="ignore"):
            x[taken], said = effect.family(Rows(x[taken], element, random), *effect.parameters)
        words.append(said + (f" (1 line in {effect.period})" if 1 < effect.period <= lines else ""))
    return x, ", then ".join(words)
