"""The comparison as Markdown."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from measuring import Result, table

from comparison.cases import AT_THE_LIMIT, Case, error_of, listing
from comparison.errors import METHOD, Kernel, kernel_of
from comparison.groups import LARGE, LARGE_ROWS


def mean_and_worst(cases: Sequence[Case]) -> str:
    speedups = [case.speedup for case in cases if case.is_raced]
    return f"{statistics.geometric_mean(speedups):.2f}x, {min(speedups):.2f}x" if speedups else ""


def summary_line(work: str, cases: Sequence[Case]) -> list[str]:
    raced = sorted((case for case in cases if case.is_raced), key=lambda case: case.speedup)
    rest = [case for case in raced if not case.at_the_limit]
    remarks = [f"{case.name}, against {case.fastest_peer['backend']}" for case in raced[:1]]
    remarks += [
        f"NOT TIMED: {case.name} ({case.ours['verdict']})" for case in cases if not case.is_timed
    ]
    if alone := sum(case.is_timed and not case.peers for case in cases):
        remarks.append(f"{alone} more had no peer")
    at_the_limit = len(raced) - len(rest)
    figures = [
        mean_and_worst(raced),
        str(at_the_limit),
        mean_and_worst(rest) if at_the_limit else "",
    ]
    return [work, str(len(raced)), *figures, "; ".join(remarks)]


def summary(lines: Sequence[tuple[str, Sequence[Case]]], backend: str) -> str:
    machine = listing(backend)["machine"]
    headings = [
        "Work",
        "Cases",
        "Mean, worst",
        "At the limit",
        "Mean, worst of the rest",
        "Worst case",
    ]
    return (
        f"Our speed with `{backend}` over that of the fastest peer in each case, on "
        f"{machine['cpu']} ({machine['processors']} processors).\nMeans are geometric. A case is "
        f"at the limit if we take at most {AT_THE_LIMIT} times as long as a copy of its bytes, and "
        "as any peer.\n\n" + table(headings, (summary_line(*each) for each in lines))
    )


def versions(backend: str) -> str:
    kernels = listing(backend)["results"]
    named = {each["backend"]: each["compiler"] for each in kernels if "compiler" in each}
    return table(["Backend", "Version"], named.items())


def by_kind(cases: Sequence[Case]) -> str:
    kinds: dict[str, dict[str, list[Case]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        kinds[case.ours["input"]][case.ours["op"]].append(case)
    ops = list(dict.fromkeys(case.ours["op"] for case in cases))

    lines = ([f"`{kind}`", *(mean_and_worst(of[op]) for op in ops)] for kind, of in kinds.items())
    return "Each cell is the geometric mean, then the worst.\n\n" + table(["Rows", *ops], lines)


def cell(result: Result, errors: dict[Kernel, float] | None) -> str:
    if "ns_per_element" not in result:
        return ""
    error = errors.get(kernel_of(result), error_of(result)) if errors else error_of(result)
    variant = (
        f" (`{result['variant']}`)" if result.get("peer") and result["variant"] != "default" else ""
    )
    return f"{result['ns_per_element']:.3f}, {error:.3g}{variant}"


def details(cases: Sequence[Case], backend: str, errors: dict[Kernel, float] | None = None) -> str:
    names = sorted({peer["backend"] for case in cases for peer in case.peers})
    lines = []
    for case in cases:
        peers = (
            "; ".join(cell(each, errors) for each in case.peers if each["backend"] == name)
            for name in names
        )
        copy = f"{case.ours['copy_ns_per_element']:.3f}" if case.is_timed else ""
        speedup = (
            f"{case.speedup:.2f}x" + ", at the limit" * case.at_the_limit if case.is_raced else ""
        )
        lines.append([case.name, cell(case.ours, errors), *peers, copy, speedup])
    return table(["Case", backend, *names, "Copy", "Speedup"], lines)


def plain_models(cases: Sequence[Case], backend: str) -> str:
    plain = [
        replace(case, name=case.name.removesuffix(" normal"))
        for case in cases
        if case.ours["input"] == "normal"
    ]
    return "On N(0, 4²). Each cell is ns per element, then the worst error in ULP.\n\n" + details(
        plain, backend
    )


def by_function(cases: Sequence[Case], backend: str, errors: dict[Kernel, float]) -> str:
    large = [
        replace(case, name=f"{case.ours['op']} {case.ours['types']}")
        for case in cases
        if case.ours["shape"] in (LARGE, LARGE_ROWS) and case.ours.get("threads", 1) == 1
    ]
    large.sort(key=lambda case: (case.ours["op"], case.ours["types"] != "f32"))
    return (
        f"Each cell is ns per element on one thread, at {LARGE} ({LARGE_ROWS} for norms), then the "
        f"worst error in ULP on\n{METHOD}.\n\n" + details(large, backend, errors)
    )
