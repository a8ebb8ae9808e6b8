"""Runs the release build's ulpbench for the scripts that measure, and lays out their tables."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

Result = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
RELEASE = ROOT / "out" / "release"
BEST_FIRST = ["avx512", "avx2", "sve", "neon", "scalar"]


def stop(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)


def select(**options: str) -> tuple[str, ...]:
    """Options of `ulpbench`, repeated for each word of their value."""
    return tuple(f"--{name}={word}" for name, words in options.items() for word in words.split())


def ulpbench(*arguments: str) -> Result:
    """The result file of a command. Stops if the command did not finish."""
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "result.json"
        command = [str(RELEASE / "ulpbench"), *arguments, f"--json={record}"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        document: Result = json.loads(record.read_text()) if record.exists() else {}
    if not document.get("complete"):
        stop(done.stderr.strip() or f"ulpbench {arguments[0]} did not finish")
    return document


def native_backends() -> list[str]:
    """Ours that this CPU runs, the best first."""
    listed = ulpbench("list", "--op=softmax", "--types=f32", "--variant=default")["results"]
    native = {each["backend"] for each in listed if each.get("execution") == "native"}
    return [name for name in BEST_FIRST if name in native]


def table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [headings, ["---"] * len(headings), *lines]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
