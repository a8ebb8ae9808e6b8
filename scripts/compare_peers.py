#!/usr/bin/env python3
"""Time our best native backend beside the peers, and print the comparison as Markdown."""

import argparse
import functools
import json
import math
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

Result = dict[str, Any]
Arguments = tuple[str, ...]

RELEASE = Path(__file__).resolve().parent.parent / "out" / "release"
BEST_FIRST = ["avx512", "avx2", "sve", "neon", "scalar"]
AT_THE_LIMIT = 1.15  # times the time to copy the bytes
WORST_SHOWN = 3
PLACING = ("axis", "layout", "offset")


def select(**options: str) -> Arguments:
    """Options of `ulpbench`, repeated for each word of their value."""
    return tuple(f"--{name}={word}" for name, words in options.items() for word in words.split())


@dataclass(frozen=True)
class Row:
    work: str
    benches: Sequence[Arguments]
    mean_goal: float
    worst_goal: float | None
    variant: str = "default"
    least_elements: int = 0
    most_peer_ulp: float = math.inf


SHAPES = select(shape="32x1024 1024x49 1x32000 1024x1024")
FORWARD = select(op="softmax log_softmax", types="f32")
MODELS = FORWARD + select(suite="models", variant="accurate")
COMPARISONS = "equal not_equal greater greater_equal less less_equal"
ROWS = {
    "models": Row("f32 softmax and log_softmax on `models`", [MODELS], 2.0, 1.2),
    "threads": Row(
        "the same with 2 threads, from 64K elements",
        [FORWARD + select(suite="models", threads="2")],
        2.0,
        1.1,
        least_elements=65536,
    ),
    "narrow": Row(
        "f16, bf16, 8-bit and quantized softmax",
        [
            SHAPES + select(op="softmax", types="f16 bf16"),
            SHAPES + select(op="softmax", types="s8 u8", param="dst_scale=0.0078125"),
            SHAPES + select(op="quantized_softmax", types="s8 u8"),
        ],
        2.5,
        1.5,
    ),
    "costly": Row(
        "log_softmax_backward, pow, s32 div, comparisons",
        [
            SHAPES + select(op="log_softmax_backward pow", types="f32"),
            SHAPES + select(op="div", types="s32"),
            select(op="log_softmax_backward pow", types="f16 bf16", shape="32x1024"),
            select(op=COMPARISONS, types="f32:u8", shape="32x1024 1024x1024"),
            select(op="equal greater", types="f16:u8 s32:u8 s16:u8 s8:u8 u8", shape="32x1024"),
        ],
        2.0,
        1.2,
    ),
    "exp": Row(
        "exp, against peers within 3 ULP",
        [SHAPES + select(op="exp", types="f32 f16 bf16")],
        1.3,
        1.0,
        most_peer_ulp=3,
    ),
    "others": Row(
        "softmax_backward, f64, the other binary operations",
        [
            SHAPES + select(op="softmax_backward add max", types="f32"),
            SHAPES + select(op="softmax log_softmax exp", types="f64"),
            select(op="softmax_backward div", types="f16 bf16", shape="32x1024"),
            select(op="sub mul div min squared_diff prelu", types="f32", shape="32x1024"),
            select(op="add mul max squared_diff prelu", types="f16 s32 s16", shape="32x1024"),
        ],
        1.2,
        0.97,
    ),
    "accurate": Row("`accurate` f32 on `models`", [MODELS], 0.5, None, variant="accurate"),
    "untuned": Row(
        "f32 on short rows, primes, small inner dimensions and one short row",
        [
            FORWARD + select(shape=" ".join(f"2048x{length}" for length in range(2, 10))),
            FORWARD + select(shape="512x17 256x61 64x257 16x1009 2x10007 1x2 1x10 1x37 1x100"),
            FORWARD + select(shape="64x100x2 64x100x3 32x50x5 16x64x7 256x3x17", axis="1"),
        ],
        2.0,
        1.2,
    ),
    "placed": Row(
        "f32 on misaligned and strided data",
        [
            FORWARD + select(shape="2048x7 256x64 32x1024 1x32768", offset="1"),
            *(
                FORWARD + select(shape="2048x7 256x64 32x1024", layout=f"{layout}:dense")
                for layout in ("padded", "stepped", "transposed")
            ),
        ],
        2.0,
        1.2,
    ),
}


@dataclass(frozen=True)
class Case:
    """One problem, as we and the peers that count did it."""

    name: str
    ours: Result
    peers: Sequence[Result]

    @property
    def fastest_peer(self) -> Result:
        return min(self.peers, key=lambda peer: peer["ns_per_element"])

    @property
    def speedup(self) -> float:
        return float(self.fastest_peer["ns_per_element"] / self.ours["ns_per_element"])

    @property
    def at_the_limit(self) -> bool:
        return bool(self.ours["ns_per_element"] <= AT_THE_LIMIT * self.ours["copy_ns_per_element"])


def stop(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)


@functools.cache
def ulpbench(*arguments: str) -> Result:
    print("ulpbench", *arguments, file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "result.json"
        command = [str(RELEASE / "ulpbench"), *arguments, f"--json={record}"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        document: Result = json.loads(record.read_text()) if record.exists() else {}
    if not document.get("complete"):
        stop("That run did not finish")
    return document


def case_name(result: Result) -> str:
    placing = "".join(f", {key} {result[key]}" for key in PLACING if key in result)
    return f"{result['op']} {result['types']} {result['shape']}{placing} {result['input']}"


def cases_of(row: Row, results: Iterable[Result]) -> list[Case]:
    problems: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        if (
            "shape" in result
            and math.prod(map(int, result["shape"].split("x"))) >= row.least_elements
        ):
            problems[case_name(result)].append(result)
    cases = []
    for name, entrants in problems.items():
        peers = [
            each
            for each in entrants
            if each.get("peer") and "ns_per_element" in each and error_of(each) <= row.most_peer_ulp
        ]
        ours = [
            each for each in entrants if not each.get("peer") and each["variant"] == row.variant
        ]
        cases += [Case(name, each, peers) for each in ours]
    return cases


def error_of(result: Result) -> float:
    """Strict JSON has no number for an infinite error."""
    error = result.get("max_ulp")
    return error if isinstance(error, int | float) else math.inf


def table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [headings, ["---"] * len(headings), *lines]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


def summary(row: Row, cases: Sequence[Case]) -> list[str]:
    untimed = [case for case in cases if "ns_per_element" not in case.ours]
    raced = [case for case in cases if case.peers and case not in untimed]
    counted = sorted((case for case in raced if not case.at_the_limit), key=lambda c: c.speedup)
    mean = statistics.geometric_mean(case.speedup for case in counted) if counted else None
    worst = counted[0].speedup if counted else None

    def against(figure: float | None, goal: float | None) -> str:
        if figure is None:
            return ""
        missed = ", missed" if goal and figure < goal else ""
        return f"{figure:.2f}x" + (f" (goal {goal}{missed})" if goal else "")

    named = [f"{case.name}: not timed ({case.ours['verdict']})" for case in untimed] + [
        f"{case.name}: {case.speedup:.2f}x {case.fastest_peer['backend']}"
        for case in counted[:WORST_SHOWN]
    ]
    return [
        row.work,
        str(len(counted)),
        str(len(raced) - len(counted)),
        str(len(cases) - len(raced) - len(untimed)),
        against(mean, row.mean_goal),
        against(worst, row.worst_goal),
        "; ".join(named),
    ]


def cell(result: Result | None) -> str:
    if not result or "ns_per_element" not in result:
        return ""
    return f"{result['ns_per_element']:.3f}, {error_of(result):.3g}"


def details(cases: Sequence[Case], backend: str) -> str:
    names = sorted({peer["backend"] for case in cases for peer in case.peers})
    lines = []
    for case in cases:
        peers = {peer["backend"]: peer for peer in case.peers}
        line = [case.name, cell(case.ours), *(cell(peers.get(name)) for name in names), "", ""]
        if "ns_per_element" in case.ours:
            line[-2] = f"{case.ours['copy_ns_per_element']:.3f}"
            if case.peers:
                line[-1] = f"{case.speedup:.2f}x" + ", at the limit" * case.at_the_limit
        lines.append(line)
    return table(["Case", backend, *names, "Copy", "Speedup"], lines)


def report(measured: Sequence[tuple[Row, list[Case]]], backend: str, listing: Result) -> str:
    versions = {
        each["backend"]: each["compiler"]
        for each in listing["results"]
        if "compiler" in each and (each.get("peer") or each["backend"] == backend)
    }
    machine = listing["machine"]
    headings = [
        "Work",
        "Cases",
        "At the limit",
        "No peer",
        "Geometric mean",
        "Worst",
        "Worst cases",
    ]
    sections = [
        f"{backend} against the fastest peer in each case, on {machine['cpu']} "
        f"({machine['processors']} processors). A case within {AT_THE_LIMIT - 1:.0%} of the time "
        "to copy its bytes is at the limit, and stays out of the mean and the worst.\n",
        table(headings, (summary(row, cases) for row, cases in measured)),
        table(["Backend", "Version"], versions.items()),
        "Each cell below is ns per element, then the worst error in ULP (LSB for integers).\n",
        *(f"### {row.work}\n\n{details(cases, backend)}" for row, cases in measured),
    ]
    return "\n".join(sections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}; all if none")
    parser.add_argument("--backend", choices=BEST_FIRST, help="ours, in place of the best")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"unknown row '{unknown[0]}'; there are {', '.join(ROWS)}")
    peers = RELEASE / "backends" / "peers"
    if not any(peers.glob("*.so")):
        stop("No peer is built; run scripts/peers")

    listing = ulpbench("list")
    native = {each["backend"] for each in listing["results"] if each.get("execution") == "native"}
    backend = options.backend or next(name for name in BEST_FIRST if name in native)
    if backend not in native:
        stop(f"{backend} does not run on this CPU")
    common = ("bench", f"--backend={backend}", f"--backend={peers}", "--variant=default")
    measured = []
    for name in options.rows or ROWS:
        row = ROWS[name]
        results = [each for bench in row.benches for each in ulpbench(*common, *bench)["results"]]
        measured.append((row, cases_of(row, results)))
    print(report(measured, backend, listing), end="")


if __name__ == "__main__":
    main()
