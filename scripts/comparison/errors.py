"""Each kernel's worst error on ordinary inputs, in the measure of our own bound."""

import math
import random
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from measuring import Result, ulpbench

from comparison.cases import Case, error_of, selection

Kernel = tuple[str, str, str, str]
ROWS, LENGTH = 128, 1000
METHOD = (
    f"{ROWS * LENGTH:,} inputs: uniform on [-10, 10] for activations, the exponentials of those "
    f"for log, and rows of {LENGTH} such for norms"
)


def kernel_of(result: Result) -> Kernel:
    return result["backend"], result["op"], result["types"], result["variant"]


def save(path: Path, rows: int, draw: Callable[[random.Random], float]) -> str:
    """Writes f32 in NumPy's format, and returns the option that reads it."""
    source = random.Random(path.name)
    header = repr({"descr": "<f4", "fortran_order": False, "shape": (rows, LENGTH)})
    values = array("f", (draw(source) for _ in range(rows * LENGTH)))
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode().ljust(117) + b"\n" + values.tobytes())
    return f"--input={path}"


def inputs_by_operation(folder: Path) -> dict[str, tuple[str, ...]]:
    x = save(folder / "x.npy", ROWS, lambda source: source.uniform(-10, 10))
    positive = save(folder / "positive.npy", ROWS, lambda source: math.exp(source.uniform(-10, 10)))
    gamma = save(folder / "gamma.npy", 1, lambda source: source.uniform(0.5, 1.5))
    beta = save(folder / "beta.npy", 1, lambda source: source.uniform(-1, 1))
    special = {"log": (positive,), "rms_norm": (x, gamma), "layer_norm": (x, gamma, beta)}
    return defaultdict(lambda: (x,), special)


def measure_errors(cases: Sequence[Case], backend: str) -> dict[Kernel, float]:
    """Under `--max-ulp`, a peer's error is scaled as that of a kernel with a claim."""
    errors: dict[Kernel, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        inputs = inputs_by_operation(Path(folder))
        runs: dict[tuple[object, ...], list[Result]] = defaultdict(list)
        for ours in (case.ours for case in cases):
            runs[ours["claim"]["max_ulp"], ours["types"] == "f32", inputs[ours["op"]]].append(ours)
        for kernels in runs.values():
            ops, types = (" ".join({each[key] for each in kernels}) for key in ("op", "types"))
            bound = f"--max-ulp={kernels[0]['claim']['max_ulp']}"
            run = ulpbench(
                "verify", *selection(backend, ops, types), bound, *inputs[kernels[0]["op"]]
            )
            errors |= {
                kernel_of(each): error_of(each)
                for each in run["results"]
                if each["verdict"] != "skip"
            }
    return errors


def within_our_bound(case: Case, errors: dict[Kernel, float]) -> Case:
    bound = case.ours["claim"]["max_ulp"]
    return replace(
        case, peers=[peer for peer in case.peers if errors.get(kernel_of(peer), math.inf) <= bound]
    )
