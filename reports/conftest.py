"""Made-up result files for the tests of the reports."""

import csv
import json
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from testing import Ulpbench

Fields = dict[str, Any]
FORMATS = ["html", "md", "csv", "xml", "json"]
HOSTILE_NAMES = [
    "<script>window.owned=1</script>",
    "</script><img src=x onerror=window.owned=1>",
    "<!--<script>",
    "a|b",
    "a\\|b",
    "=1+1",
    " @SUM(1;2)",
    "`a` ``` *b* _c_ [d](e) &amp; ~~f~~",
    "say \"x\", 'y' ]]>",
    "%s%n",
    "__proto__",
    "two\nlines\r\x1b[2J\x07\x85\u202e\uffff",
]


@dataclass
class Reporter:
    ulpbench: Ulpbench

    @staticmethod
    def result(**fields: Any) -> Fields:
        """A passing result of verify. A field set to None is left out."""
        usual = {"kind": "verify", "backend": "avx2", "op": "softmax", "types": "f32"}
        usual |= {"variant": "default", "execution": "native", "verdict": "pass"}
        merged = usual | {"max_ulp": 1.5} | fields
        return {key: value for key, value in merged.items() if value is not None}

    def timed(self, variant: str, time: float, error: float, **fields: Any) -> Fields:
        usual = {"kind": "bench", "shape": "8x9", "ns_per_element": time, "max_ulp": error}
        return self.result(variant=variant, **(usual | fields))

    def with_every_field(self) -> list[Fields]:
        curves = {
            "histogram": [{"up_to_ulp": 0.5, "count": 9}, {"count": 1}],
            "error_by_input": [{"input": -80, "max_ulp": 1.5}, {"input": 0, "max_ulp": 0.5}],
            "error_by_length": [{"length": 1, "max_ulp": 0}, {"length": 64, "max_ulp": 1.5}],
        }
        speed: Fields = {"bytes": 524288, "gb_per_second": 80, "copy_gb_per_second": 200}
        speed |= {"copy_share": 0.4, "speedup": 1.5, "speedup_low": 1.4, "speedup_high": 1.6}
        gate = {"kind": "gate", "base": "old", "check": "time", "threshold_percent": 3}
        gate |= {"ratio": 1.06, "ratio_low": 1.05, "ratio_high": 1.07, "processes": 8}
        failure = {"cause": "overflow", "values": ["89", "0"], "case": "the case"}
        failure |= {"replay": "ulpbench replay 'a b'"}
        return [
            self.result(elements=10, error_input="x - max", compiler="clang 19", **curves),
            self.result(types="u8", unit="LSB", params="scale=2", raw_max_ulp=7.25, threads=4),
            self.result(kind="judge", backend="y.npy", bound="textbook", budget_used=0.25),
            self.result(variant="bad", verdict="fail", reason="is off", failure=failure),
            self.result(op="exp", verdict="skip", reason="refused: no", notes=["gives NaN"]),
            self.timed("default", 0.1, 3, fastest_peer="xnnpack", **speed),
            self.timed("chosen", 0.2, 1, kind="pick", budget_ulp=2.5),
            self.result(variant="gated", accepted=True, base_max_ulp=1.25, **gate),
            self.result(kind="list", verdict=None, claim={"max_ulp": 6}),
        ]

    def named(self, name: str) -> list[Fields]:
        """Results that have this name wherever a user's text can be."""
        texts = dict.fromkeys(["backend", "variant", "input", "params", "base", "compiler"], name)
        failure = {"replay": name, "cause": name, "values": [name], "kind": name}
        results = [
            each | texts for each in self.with_every_field() if each.get("verdict") != "fail"
        ]
        failed = self.result(verdict="fail", reason=name, failure=failure, notes=[name], op=name)
        return [*results, failed | texts]

    def save(self, results: list[Fields], name: str = "results.json", **fields: Any) -> str:
        machine = {"cpu": "Some CPU", "cache_bytes": [32768, 1048576]}
        document = {"format": 1, "complete": True, "machine": machine, "seed": 7}
        text = json.dumps(document | fields | {"results": results})
        (self.ulpbench.folder / name).write_text(text)
        return name

    def write(self, *files: str, status: int | None = 0) -> str:
        """Writes every format, and returns what went to stderr."""
        outputs = [f"--{'json' if each == 'json' else 'output'}=report.{each}" for each in FORMATS]
        return self.ulpbench("report", *files, *outputs, status=status).stderr

    def printed(self, *arguments: str, status: int | None = 0) -> list[str]:
        return self.ulpbench("report", *arguments, status=status).stdout.splitlines()

    def path(self, extension: str) -> Path:
        return self.ulpbench.folder / f"report.{extension}"

    def text(self, extension: str) -> str:
        return self.path(extension).read_text()

    def rows(self) -> list[dict[str, str]]:
        with self.path("csv").open(newline="") as file:
            return list(csv.DictReader(file, strict=True))

    def junit(self) -> ET.Element:
        return ET.parse(self.path("xml")).getroot()

    def merged(self) -> Any:
        return json.loads(self.text("json"))["results"]


@pytest.fixture
def reporter(ulpbench: Ulpbench) -> Reporter:
    return Reporter(ulpbench)


@pytest.fixture
def hostile_names() -> dict[str, str]:
    """Each name, and how reports show it."""
    spelled_out = r"two\nlines\u000d\u001b[2J\u0007\u0085\u202e\uffff"
    return {name: name if name.isprintable() else spelled_out for name in HOSTILE_NAMES}
