#!/usr/bin/env python3
"""Time our best native backend beside the peers, and print the comparison as Markdown."""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from comparison import tables
from comparison.cases import PEERS, Case, cases_of
from comparison.errors import measure_errors, within_our_bound
from comparison.groups import CLIFFS, GROUPS
from measuring import BEST_FIRST, ROOT, native_backends, stop

NAMES = [*GROUPS, "cliffs"]
PYTHON_WITH_NUMPY = ROOT / "out" / "venv" / "bin" / "python"
STARTED = time.monotonic()


def announce(name: str) -> None:
    print(f"{time.monotonic() - STARTED:4.0f} s  {name}", file=sys.stderr)


def cliffs(backend: str) -> str:
    """The adversary's tables as one."""
    lines: list[str] = []
    for arguments in CLIFFS:
        command: list[str | Path] = [
            PYTHON_WITH_NUMPY,
            ROOT / "scripts" / "adversary.py",
            f"--backend={backend}",
            *arguments,
        ]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        rows = [line for line in done.stdout.splitlines(keepends=True) if line.startswith("|")]
        lines += rows[2:] if lines else rows
        if done.returncode > 1 or not rows:
            lines.append(f"| Not finished: {' '.join(arguments)} | | | | |\n")
    return "".join(lines)


def sections_of(measured: dict[str, list[Case]], backend: str) -> dict[str, str]:
    bounded = [case for name in measured if GROUPS[name].by_bound for case in measured[name]]
    errors = measure_errors(bounded, backend) if bounded else {}
    lines = []
    for name, cases in measured.items():
        lines.append((GROUPS[name].work, cases))
        if GROUPS[name].by_bound:
            within = [within_our_bound(case, errors) for case in cases]
            lines.append(("The same against peers that meet our bound", within))
    sections = {"summary": tables.summary(lines, backend)} if lines else {}
    sections["versions"] = tables.versions(backend)
    if "kinds" in measured:
        sections["kinds"] = tables.by_kind(measured["kinds"])
    if "models" in measured:
        sections["models"] = tables.plain_models(measured["models"], backend)
    if bounded:
        sections["functions"] = tables.by_function(bounded, backend, errors)
    return sections


def filled(page: str, sections: dict[str, str]) -> str:
    """Replaces what lies between `<!-- NAME -->` and `<!-- end -->`."""
    marked = re.compile(r"(<!-- (\w+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)
    return marked.sub(
        lambda found: (
            f"{found[1]}\n{sections[found[2]]}\n{found[4]}" if found[2] in sections else found[0]
        ),
        page,
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"of {', '.join(NAMES)}; all if none"
    )
    parser.add_argument("--backend", choices=BEST_FIRST, help="ours, in place of the best")
    parser.add_argument(
        "--update", type=Path, metavar="PAGE", help="also renew the tables marked in this page"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in NAMES]:
        parser.error(f"unknown group '{unknown[0]}'; there are {', '.join(NAMES)}")
    if options.update and (options.groups or not options.update.is_file()):
        parser.error("--update takes a page that exists, and all the groups")
    return options


def check_installed(names: Sequence[str]) -> None:
    if not any(PEERS.glob("*.so")):
        stop("No peer is built; run scripts/peers")
    if "cliffs" in names and not PYTHON_WITH_NUMPY.exists():
        stop("The group 'cliffs' needs NumPy in out/venv, which scripts/test installs")


def main() -> None:
    options = parse_options()
    names = options.groups or NAMES
    check_installed(names)
    native = native_backends()
    backend = options.backend or native[0]
    if backend not in native:
        stop(f"{backend} does not run on this CPU")

    measured = {}
    for name in (name for name in names if name in GROUPS):
        announce(name)
        measured[name] = cases_of(GROUPS[name], backend)
    announce("tables")
    sections = sections_of(measured, backend)
    if "cliffs" in names:
        announce("cliffs")
        sections["cliffs"] = cliffs(backend)
    announce("done")

    print(*sections.values(), sep="\n")
    print("Each cell below is ns per element, then the worst error in ULP (LSB for integers).")
    for name, cases in measured.items():
        print(f"\n### {GROUPS[name].work}\n\n{tables.details(cases, backend)}", end="")
    if options.update:
        options.update.write_text(filled(options.update.read_text("utf-8"), sections), "utf-8")


if __name__ == "__main__":
    main()
