"""Print a package's compiler flags and libraries as JSON, for GN."""

import json
import shlex
import subprocess
import sys


def query(option: str) -> list[str]:
    return shlex.split(subprocess.check_output(["pkg-config", option, sys.argv[1]], text=True))


# As system headers, so that our warnings do not apply to them.
cflags = [f"-isystem{flag[2:]}" if flag.startswith("-I") else flag for flag in query("--cflags")]
print(json.dumps({"cflags": cflags, "libs": [flag[2:] for flag in query("--libs-only-l")]}))
