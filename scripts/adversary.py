"""Search for the input that makes a kernel slowest, against N(0, 4²) on the same shape.

Native kernels are timed, and emulated ones have their instructions counted, all by `ulpbench
bench`. The worst find is measured afresh, and kept. Needs NumPy:
    out/venv/bin/python scripts/adversary.py --quick --op softmax --walk rows
"""

import argparse
import math
import shlex
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from adversary_rows import (
    FAMILIES,
    TYPES,
    Candidate,
    Effect,
    ElementType,
    any_effect,
    as_stored,
    in_domain,
    make_lines,
    mutated,
)
from measuring import RELEASE, ROOT, Result, native_backends, select, stop, table, ulpbench

PLAIN: Candidate = ()
GENERATION = 12
PARENTS = 5
FINALISTS = 3
CONFIRMATIONS = 5
QUICK_TRIALS, FULL_TRIALS = 40, 300
LARGE = 2**20  # elements; a trial on more takes so long that there are fewer


@dataclass(frozen=True)
class Walk:
    shape: tuple[int, ...]
    axis: int = -1
    layout: str = "dense"
    threads: int = 1

    @property
    def options(self) -> tuple[str, ...]:
        axis = f"{self.axis}" if self.axis != -1 else ""
        return select(axis=axis, layout=self.layout, threads=f"{self.threads}")

    @property
    def suits_counting(self) -> bool:
        return self.threads == 1 and math.prod(self.shape) <= LARGE


# A shape for each way that backends/layout/choice.h takes, at 4 to 16 lanes.
WALKS = {
    "lone_row": Walk((1, 1000)),
    "rows": Walk((16, 1024)),
    "long_row": Walk((1, 50257)),
    "shared_row": Walk((1, 131072), threads=2),
    "streamed_rows": Walk((1024, 4100)),
    "strided_rows": Walk((16, 1024), layout="stepped:dense"),
    "packed_short_rows": Walk((1024, 10)),
    "packed_rows": Walk((128, 100)),
    "packed_columns": Walk((8, 32, 49), axis=1),
    "packed_wide_columns": Walk((1, 15, 1024), axis=1),
    "folded": Walk((2, 2048, 3), axis=1),
    "columns": Walk((1, 300, 64), axis=1),
    "tiles": Walk((1024, 10), layout="padded:dense"),
    "gathered_tiles": Walk((256, 3, 17), axis=1, layout="padded:dense"),
    "panels": Walk((4, 8, 512), layout="padded:dense"),
}
WALKED_OPERATIONS = ["softmax", "log_softmax"]
USUAL_WALKS = ["rows", "packed_rows"]  # for the other operations

# What other operations take after the first input: weights along the axis, or a second tensor.
WEIGHTS = {"rms_norm": 1, "layer_norm": 2}
TWO_TENSORS = [
    *("softmax_backward", "log_softmax_backward", "add", "sub", "mul", "div", "max", "min", "pow"),
    *("squared_diff", "prelu", "equal", "not_equal", "greater", "greater_equal", "less"),
    "less_equal",
]


@dataclass
class Subject:
    """One kernel on one walk."""

    kernel: Result
    options: Sequence[str]
    walk: Walk
    seed: int

    @property
    def element(self) -> ElementType:
        return TYPES[self.kernel["types"].split(":")[0]]

    def save(self, path: Path, candidate: Candidate) -> str:
        """Returns the input in words."""
        others = list(self.walk.shape)
        length = others.pop(self.walk.axis)
        x, words = make_lines(candidate, math.prod(others), length, self.element, self.seed)
        x = in_domain(self.kernel["op"], x)
        x = np.moveaxis(x.reshape(*others, length), -1, self.walk.axis)
        np.save(path, np.ascontiguousarray(as_stored(x, self.element)))
        return words

    def inputs(self, path: Path) -> list[str]:
        """That file as the first input, and plain ones for the rest."""
        op = self.kernel["op"]
        count = WEIGHTS.get(op, op in TWO_TENSORS)
        extents = "x".join(map(str, self.walk.shape))
        other = path.with_name(f"{op}-{self.kernel['types']}-{extents}-{self.seed}.npy")
        if count:
            shape = self.walk.shape[-1:] if op in WEIGHTS else self.walk.shape
            plain = np.random.default_rng(self.seed).uniform(1, 2, shape)
            np.save(other, as_stored(plain, self.element))
        return [f"--input={each}" for each in [path, *[other] * count]]

    def command(self, inputs: Sequence[str]) -> list[str]:
        return ["bench", *self.options, *self.walk.options, *inputs]

    def measure(self, candidates: Sequence[Candidate]) -> list[Result]:
        """In a new process. Fewer than four files might be taken for one call's inputs."""
        with tempfile.TemporaryDirectory() as folder:
            paths = {each: Path(folder) / f"{i}.npy" for i, each in enumerate(candidates)}
            for candidate, path in paths.items():
                self.save(path, candidate)
            inputs = [word for each in candidates for word in self.inputs(paths[each])]
            results: list[Result] = ulpbench(*self.command(inputs))["results"]
        if len(results) != len(candidates):
            stop(
                f"{len(candidates)} inputs gave {len(results)} results: {shlex.join(self.options)}"
            )
        return results


def cost(result: Result) -> float:
    """A failure outranks any time. Other work only ever slows a round, so the fastest counts."""
    if "samples_ns_per_element" in result:
        return float(min(result["samples_ns_per_element"]))
    return float(result.get("count_per_element", math.inf if result["verdict"] == "fail" else 0))


def leaders(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The slowest few with no family in common, so that no early find takes over."""
    chosen: list[Candidate] = []
    for each in ranked:
        taken = {effect.family for leader in chosen for effect in leader}
        if not any(effect.family in taken for effect in each):
            chosen.append(each)
    return chosen[:PARENTS]


def search(subject: Subject, trials: int) -> list[Candidate]:
    """Tries each family, and then breeds from the slowest. Returns all, the slowest first."""
    random = np.random.default_rng(subject.seed)
    batch: list[Candidate] = [(Effect(family),) for family in FAMILIES]
    batch += [(any_effect(random),) for _ in range((trials - len(batch)) // 3)]
    costs: dict[Candidate, float] = {}
    while True:
        costs.update(zip(batch, map(cost, subject.measure(batch)), strict=True))
        ranked = sorted(costs, key=lambda each: (-costs[each], len(each)))
        if len(costs) >= trials or math.isinf(costs[ranked[0]]):
            return ranked
        parents = leaders(ranked)
        pairs = random.integers(len(parents), size=(GENERATION, 2))
        batch = [mutated(parents[min(a, b)], parents[max(a, b)], random) for a, b in pairs]


def confirm(subject: Subject, worst: Candidate) -> list[float]:
    """Ratios from turns of the plain input and the worst."""
    turns = CONFIRMATIONS if subject.kernel["execution"] == "native" else 2
    results = subject.measure([PLAIN, worst] * turns)
    costs = [cost(each) for each in results]
    return [slow / plain for plain, slow in zip(costs[::2], costs[1::2], strict=True)]


def attack(subject: Subject, trials: int, kept: Path) -> tuple[float, list[str]]:
    """The confirmed ratio, or NaN if there is none; and the last cells of a row of the table."""
    plain = subject.measure([PLAIN] * 4)[0]
    if not 0 < cost(plain) < math.inf:
        verdict = f"{plain['verdict']}: {plain.get('reason', 'on the plain input')}"
        return math.inf if cost(plain) else math.nan, ["", "", verdict]
    large = math.prod(subject.walk.shape) > LARGE
    finalists = search(subject, trials // 4 if large else trials)[:FINALISTS]
    costs = [cost(each) for each in subject.measure(finalists * 2)]
    worst = finalists[int(np.reshape(costs, (2, -1)).min(axis=0).argmax())]
    ratios = confirm(subject, worst)
    words = subject.save(kept, worst)
    again = shlex.join([str(RELEASE / "ulpbench"), *subject.command(subject.inputs(kept))])
    kept.with_suffix(".txt").write_text(f"{words}\n{again}\n")
    ratio = statistics.median(ratios)
    figure = "FAILS" if math.isinf(ratio) else f"{ratio:.2f}"
    if math.isfinite(ratio) and "count" not in plain:
        figure += f" ({min(ratios):.2f} to {max(ratios):.2f})"
    return ratio, [f"{cost(plain):.3g} {plain.get('count_unit', 'ns')}", figure, words]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("--backend", action="append", help="as for ulpbench; the best native one if not given")
    add("--op", action="append", help=" and ".join(WALKED_OPERATIONS) + " if not given")
    add("--types", action="append", help="f32 if not given")
    add("--variant", default="default")
    add("--param", action="append", default=[], metavar="NAME=VALUE")
    add("--walk", action="append", choices=WALKS, metavar="NAME", help=", ".join(WALKS))
    add("--shape", type=lambda text: tuple(map(int, text.split("x"))), help="in place of the walks")
    add("--axis", type=int, default=-1, help="of --shape")
    add("--trials", type=int, default=FULL_TRIALS, help=f"inputs for each walk ({FULL_TRIALS})")
    add(
        "--quick",
        dest="trials",
        action="store_const",
        const=QUICK_TRIALS,
        help=f"{QUICK_TRIALS} trials",
    )
    add("--seed", type=int, default=1)
    add(
        "--keep",
        type=Path,
        default=ROOT / "out" / "adversary",
        help="a folder for the worst inputs",
    )
    add("--limit", type=float, default=math.inf, help="exit with 1 if a ratio is above it")
    options = parser.parse_args()
    if options.shape and not (
        min(options.shape) > 0 and -len(options.shape) <= options.axis < len(options.shape)
    ):
        parser.error("--shape needs extents of 1 or more, and --axis must be one of them")
    return options


def walks_for(kernel: Result, options: argparse.Namespace) -> dict[str, Walk]:
    if options.shape:
        return {"x".join(map(str, options.shape)): Walk(options.shape, options.axis)}
    names = options.walk or (WALKS if kernel["op"] in WALKED_OPERATIONS else USUAL_WALKS)
    is_native = kernel["execution"] == "native"
    return {
        name: WALKS[name]
        for name in names
        if is_native or options.walk or WALKS[name].suits_counting
    }


def subjects(options: argparse.Namespace) -> Iterator[tuple[str, Subject]]:
    backends = options.backend or native_backends()[:1]
    for backend, op, types in product(
        backends, options.op or WALKED_OPERATIONS, options.types or ["f32"]
    ):
        selection = [f"--backend={backend}", *select(op=op, types=types, variant=options.variant)]
        kernels = ulpbench("list", *selection)["results"]
        if len(kernels) != 1 or "execution" not in kernels[0]:
            stop(f"{shlex.join(selection)} must select one kernel that can run")
        selection += select(param=" ".join(options.param))
        for name, walk in walks_for(kernels[0], options).items():
            yield name, Subject(kernels[0], selection, walk, options.seed)


def main() -> int:
    options = parse_options()
    chosen = list(subjects(options))
    options.keep.mkdir(parents=True, exist_ok=True)
    print(table(["Kernel", "Walk", "Plain, per element", "Worst over plain", "Input"], []), end="")
    ratios = []
    for walk, subject in chosen:
        names = [subject.kernel[key] for key in ("backend", "op", "types", "variant")]
        kept = options.keep / f"{'-'.join([*names, walk]).replace('/', '_')}.npy"
        ratio, cells = attack(subject, options.trials, kept)
        print(f"| {' | '.join([' '.join(names), walk, *cells])} |", flush=True)
        ratios += [] if math.isnan(ratio) else [ratio]
    if not ratios:
        stop("Nothing could be measured")
    print(f"\nThe worst is {max(ratios):.2f}. {options.keep} has the inputs, with commands.")
    return int(max(ratios) > options.limit or math.isinf(max(ratios)))


if __name__ == "__main__":
    sys.exit(main())
