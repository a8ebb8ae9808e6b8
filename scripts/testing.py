"""The pytest plugin and helpers that the tests share."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pytest

ROOT = Path(__file__).resolve().parent.parent
RELEASE = ROOT / "out" / "release"
SANITIZE = ROOT / "out" / "sanitize"
TENSORS = sorted((ROOT / "reference" / "tensors").glob("*.npy"))
FLOAT_BACKENDS = ["scalar", "avx2", "avx512", "neon", "sve", "rvv"]
BACKENDS = [*FLOAT_BACKENDS, "hvx"]
# QEMU as a board. Its own kind of pointer authentication is much quicker to emulate.
ARM_QEMU = "qemu-aarch64 -L /usr/aarch64-linux-gnu"
ARM_BOARD = f"{ARM_QEMU} -cpu max,pauth-impdef=on"
# Another, without vectors unless ",v=true" follows.
RISCV_BOARD = "qemu-riscv64 -L /usr/riscv64-linux-gnu -cpu rv64"

# A sanitizer's report must not look like the status of a failed kernel.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"
os.environ["G_SLICE"] = "always-malloc"
os.environ["G_DEBUG"] = "fatal-warnings"
os.environ["XDG_CACHE_HOME"] = str(ROOT / "out" / "cache")
# A shell's background job ignores SIGINT, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def rvv_launcher(bits: int, sets_ones: bool = True) -> str:
    """The option for one vector length and one treatment of agnostic lanes, of verify's six."""
    ones = str(sets_ones).lower()
    vectors = f"v=true,vext_spec=v1.0,vlen={bits},rvv_ta_all_1s={ones},rvv_ma_all_1s={ones}"
    return f"--launcher={RISCV_BOARD},{vectors}"


def safetensors(tensors: dict[str, tuple[str, npt.NDArray[Any]]]) -> bytes:
    """A .safetensors file of arrays, each with the dtype that it is to be called."""
    header, data = {}, b""
    for name, (dtype, array) in tensors.items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def unwrapped(text: str, starts: str = r"(FAIL|INCON|INCOM|ACCEPTED|note |skip |     \w)") -> str:
    """Joins each paragraph that `starts` so, and that was wrapped to 100 columns, into one line."""
    lines: list[str] = []
    previous = ""
    for line in text.split("\n"):
        goes_on = re.match(r"  (?!   [a-z ]{4,11}: )", line) and re.match(
            starts, "".join(lines[-1:])
        )
        if goes_on:
            word = previous.split(" ")[-1] + line.lstrip().split(" ")[0]
            lines[-1] += ("" if len(previous) == 100 and len(word) > 90 else " ") + line.lstrip()
        else:
            lines.append(line)
        previous = line
    return "\n".join(lines)


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str  # with each message on one line
    results: list[dict[str, Any]]

    @property
    def text(self) -> str:
        """Standard output, with each note, skip and reason on one line."""
        return unwrapped(self.stdout)


@dataclass
class Ulpbench:
    """Runs one build of the program in a scratch folder."""

    program: Path
    folder: Path

    def __call__(self, *arguments: object, status: int | None = 0, **options: Any) -> Outcome:
        words = [str(word) for word in arguments]
        record = self.folder / "outcome.json"
        record.unlink(missing_ok=True)
        if words[0] in ("list", "verify", "bench", "judge", "gate", "pick") and not any(
            word.startswith("--json") for word in words
        ):
            words += ["--json", str(record)]
        done = subprocess.run(
            [self.program, *words],
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            **options,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        results = json.loads(record.read_text())["results"] if record.exists() else []
        return Outcome(done.returncode, done.stdout, unwrapped(done.stderr, "ulpbench: "), results)

    def refuses(self, *arguments: object) -> str:
        """Expects status 2 and one message on stderr, and returns it."""
        outcome = self(*arguments, status=2)
        assert len(outcome.stderr.splitlines()) == 1, outcome.stderr
        return outcome.stderr

    def save(self, name: str, array: npt.ArrayLike) -> Path:
        np.save(self.folder / name, array)
        return self.folder / name

    def compute(self, *selection: object, inputs: list[npt.ArrayLike]) -> npt.NDArray[Any]:
        """The first output of `ulpbench run` on these arrays."""
        files = [self.save(f"input{i}.npy", array) for i, array in enumerate(inputs)]
        self("run", *selection, *(f"--input={file}" for file in files), "--output=output.npy")
        output: npt.NDArray[Any] = np.load(self.folder / "output.npy")
        return output

    def compile(self, name: str, source: str, *flags: str, compiler: str = "cc") -> Path:
        """Builds a shared object, as a user would."""
        library = self.folder / f"{name}.so"
        include = f"-I{ROOT}/backends/include"
        command = [compiler, "-O2", "-shared", "-fPIC", include, "-xc", "-", "-o", str(library)]
        subprocess.run([*command, "-lm", *flags], input=source, text=True, check=True)
        return library


@pytest.fixture(params=[RELEASE, SANITIZE], ids=["release", "sanitize"])
def ulpbench(request: pytest.FixtureRequest, tmp_path: Path) -> Ulpbench:
    """For tests of the harness, which run twice."""
    return Ulpbench(request.param / "ulpbench", tmp_path)


@pytest.fixture
def release(tmp_path: Path) -> Ulpbench:
    """For tests of kernels, and for long ones."""
    return Ulpbench(RELEASE / "ulpbench", tmp_path)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None, None, None]:
    yield
    if hasattr(session.config, "workerinput"):
        return
    reporter = session.config.pluginmanager.getplugin("terminalreporter")
    assert isinstance(reporter, pytest.TerminalReporter)
    passed, failed, errors, skipped = (
        len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
    )
    ending = f", {skipped} skipped" if skipped else ""
    reporter.write_line(f"{passed} passed, {failed + errors} failed{ending}")
