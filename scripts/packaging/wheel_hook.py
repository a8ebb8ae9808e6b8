"""Puts the program into the wheel. Hatchling runs this, for pip and for scripts/wheel."""

import os
import platform
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SCRIPTS = Path(__file__).parent


class NativeFiles(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux":
            sys.exit("ulpbench runs only on Linux")
        if version == "editable":  # the sources have no program beside them: $ULPBENCH names one
            return
        self.folder = TemporaryDirectory()
        steps = ["native-files", *(["bundle-libraries"] if "ULPBENCH_BUNDLE" in os.environ else [])]
        for step in steps:
            if status := subprocess.call([SCRIPTS / step, self.folder.name]):
                sys.exit(status)
        build_data["force_include"][self.folder.name] = "ulpbench_native"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-linux_{platform.machine()}"
