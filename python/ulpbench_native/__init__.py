"""The program and its files, which a wheel puts in this folder. Importing it loads no NumPy."""

import os
import sys
from pathlib import Path
from typing import NoReturn

PROGRAM = Path(__file__).parent / "ulpbench"


def main() -> NoReturn:
    """The command `ulpbench`."""
    os.execv(PROGRAM, sys.argv)
