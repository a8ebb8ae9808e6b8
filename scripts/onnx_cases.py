"""Reads ONNX's node cases, as Debian's libonnx-testdata has them."""

import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

FOLDER = Path("/usr/share/libonnx-testdata/data/node")


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value - (value >> 63 << 64), at


def fields(message: bytes) -> defaultdict[int, list[Any]]:
    """A protocol buffer's values by field number. These files hold integers, bytes and floats."""
    varint, sized, fixed32 = 0, 2, 5
    found: defaultdict[int, list[Any]] = defaultdict(list)
    at = 0
    while at < len(message):
        key, at = read_varint(message, at)
        assert key & 7 in (varint, sized, fixed32)
        value: Any
        if key & 7 == fixed32:
            value, at = struct.unpack_from("<f", message, at)[0], at + 4
        else:
            value, at = read_varint(message, at)
        if key & 7 == sized:
            value, at = message[at : at + value], at + value
        found[key >> 3].append(value)
    return found


def read_tensor(path: Path) -> npt.NDArray[Any]:
    dimensions, data_type, raw_data = 1, 2, 9
    types = {1: "f4", 2: "u1", 3: "i1", 5: "i2", 6: "i4", 7: "i8", 9: "?", 10: "f2", 11: "f8"}
    tensor = fields(path.read_bytes())
    elements = np.frombuffer(tensor[raw_data][0], types[tensor[data_type][0]])
    return elements.reshape(tensor[dimensions])


def read_attributes(path: Path) -> dict[str, Any]:
    """Of a model's first node: each a float, an integer or a list of integers."""
    graph, node, attribute = 7, 1, 5
    name, real, integer, integers = 1, 2, 3, 8
    attributes = fields(fields(fields(path.read_bytes())[graph][0])[node][0])[attribute]
    return {
        each[name][0].decode(): (each[real] + each[integer] + [each[integers]])[0]
        for each in map(fields, attributes)
    }


@dataclass
class NodeCase:
    inputs: list[npt.NDArray[Any]]
    output: npt.NDArray[Any]  # the first
    attributes: dict[str, Any]


def node_case(name: str) -> NodeCase:
    """The name is without its "test_"."""
    folder = FOLDER / f"test_{name}"
    return NodeCase(
        inputs=[read_tensor(path) for path in sorted(folder.glob("test_data_set_0/input_*.pb"))],
        output=read_tensor(folder / "test_data_set_0" / "output_0.pb"),
        attributes=read_attributes(folder / "model.onnx"),
    )
