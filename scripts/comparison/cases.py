"""Runs a group's benches, and pairs our results with the peers'."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from measuring import RELEASE, Result, select, ulpbench

from comparison.groups import Bench, Group

PEERS = RELEASE / "backends" / "peers"
AT_THE_LIMIT = 1.15  # times the time to copy the bytes
SETTINGS = ("axis", "layout", "offset", "params", "threads")


@dataclass(frozen=True)
class Case:
    """One problem, as we and the peers that count did it."""

    name: str
    ours: Result
    peers: Sequence[Result]

    @property
    def is_timed(self) -> bool:
        return "ns_per_element" in self.ours

    @property
    def is_raced(self) -> bool:
        return self.is_timed and bool(self.peers)

    @property
    def fastest_peer(self) -> Result:
        return min(self.peers, key=lambda peer: peer["ns_per_element"])

    @property
    def speedup(self) -> float:
        return float(self.fastest_peer["ns_per_element"] / self.ours["ns_per_element"])

    @property
    def at_the_limit(self) -> bool:
        """A peer that beats the copy shows that the limit is lower."""
        limit = min(self.ours["copy_ns_per_element"], self.fastest_peer["ns_per_element"])
        return bool(self.ours["ns_per_element"] <= AT_THE_LIMIT * limit)


def error_of(result: Result) -> float:
    """Strict JSON has no number for an infinite error."""
    error = result.get("max_ulp")
    return error if isinstance(error, int | float) else math.inf


@functools.cache
def listing(backend: str) -> Result:
    return ulpbench("list", f"--backend={backend}", f"--backend={PEERS}")


def selection(backend: str, ops: str, types: str, our_variants: str = "default") -> tuple[str, ...]:
    """Those variants of ours, and all the peers'."""
    variants = {
        each["variant"]
        for each in listing(backend)["results"]
        if each.get("op") in ops.split()
        and each["types"] in types.split()
        and (each.get("peer") or each["variant"] in our_variants.split())
    }
    chosen = select(op=ops, types=types, variant=" ".join(sorted(variants)))
    return (f"--backend={backend}", f"--backend={PEERS}", *chosen)


@functools.cache
def results_of(bench: Bench, backend: str) -> Sequence[Result]:
    chosen = selection(backend, bench.ops, bench.types, bench.our_variants)
    results: list[Result] = ulpbench("bench", *chosen, *bench.options)["results"]
    return results


def case_name(result: Result) -> str:
    settings = (key for key in SETTINGS if key in result and (key, result[key]) != ("threads", 1))
    words = "".join(f", {key} {result[key]}".replace("params ", "") for key in settings)
    return f"{result['op']} {result['types']} {result['shape']}{words} {result['input']}"


def cases_among(results: Sequence[Result], group: Group) -> list[Case]:
    problems: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        if "shape" in result and int(result["shape"].split("x")[-1]) >= group.least_length:
            problems[case_name(result)].append(result)
    cases = []
    for name, entrants in problems.items():
        peers = [
            each
            for each in entrants
            if each.get("peer")
            and "ns_per_element" in each
            and error_of(each) <= group.most_peer_ulp
        ]
        cases += [
            Case(name, each, peers)
            for each in entrants
            if not each.get("peer") and each["variant"] == group.variant
        ]
    return cases


def cases_of(group: Group, backend: str) -> list[Case]:
    return [
        case for bench in group.benches for case in cases_among(results_of(bench, backend), group)
    ]
