"""Calls a function as the program asks. harness/attempts/client_call.c is the other side."""

import contextlib
import inspect
import json
import os
import socket
from collections.abc import Callable, Iterable
from typing import TypedDict

import numpy as np

from ulpbench._arrays import DTYPES, Array, in_shape, in_type

MOST_REQUEST_BYTES = 1 << 14
ALIGNMENT = 64  # a library's sums may depend on it, and a seed must give the same results again
ANSWERED, DECLINED = b"y", b"n"


class Operand(TypedDict):
    name: str
    type: str
    shape: list[int]
    strides: list[int]
    offset: int  # in the shared memory, of the `bytes` that the elements span
    bytes: int
    origin: int  # of element 0 among those
    is_reduced: bool
    is_optional: bool  # only of an input


class Request(TypedDict):
    inputs: list[Operand]
    outputs: list[Operand]
    params: dict[str, float]
    axis: int
    alignment: int
    in_place: bool
    may_decline: bool


def keywords_of(function: Callable[..., object]) -> dict[str, bool]:
    """The names by which it takes arguments, and whether each has a default."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # many built-in functions have none
        return {}
    return {
        each.name: each.default is not each.empty
        for each in parameters
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }


def greeting(function: Callable[..., object], input_types: Iterable[str]) -> bytes:
    """As in a --call, has_mask says that it can do without a mask."""
    keywords = keywords_of(function)
    optional = [f"has_{name}" for name, has_default in keywords.items() if has_default]
    # Never empty, which would read as the end of the socket.
    return f"{','.join(input_types)} {' '.join([*keywords, *optional])}".encode()


def transfer(move: Callable[..., int], memory: int, data: Array, operand: Operand) -> None:
    """Linux moves at most 2 GiB at once."""
    done = 0
    while done < operand["bytes"]:
        done += move(memory, [data[done:]], operand["offset"] + done)


def read_bytes(memory: int, operand: Operand, alignment: int) -> Array:
    """A copy, so that the function may keep its arguments."""
    room = np.empty(operand["bytes"] + alignment, np.uint8)
    start = -room.ctypes.data % alignment
    data = room[start : start + operand["bytes"]]
    transfer(os.preadv, memory, data, operand)
    return data


def view(data: Array, operand: Operand) -> Array:
    dtype = DTYPES[operand["type"]]
    return np.ndarray(operand["shape"], dtype, data, operand["origin"], operand["strides"])


def write_outputs(memory: int, request: Request, returned: object) -> None:
    outputs = request["outputs"]
    results = returned if len(outputs) > 1 else (returned,)
    if not isinstance(results, tuple | list) or len(results) != len(outputs):
        names = ", ".join(output["name"] for output in outputs)
        raise TypeError(f"the function must return a tuple of ({names})")
    for output, result in zip(outputs, results, strict=True):
        name = output["name"]
        if result is None:
            raise TypeError(f"the function returned None for {name}")
        reduced_axis = request["axis"] if output["is_reduced"] else None
        array = in_shape(np.asarray(result), output["shape"], reduced_axis, name)
        array = in_type(array, DTYPES[output["type"]], name)
        transfer(os.pwritev, memory, array.ravel().view(np.uint8), output)


def call(
    function: Callable[..., object], keywords: dict[str, bool], request: Request, memory: int
) -> None:
    alignment = max(request["alignment"], ALIGNMENT)
    copies = [(each, read_bytes(memory, each, alignment)) for each in request["inputs"]]
    positional = [view(data, each) for each, data in copies if not each["is_optional"]]
    named = {each["name"]: view(data, each) for each, data in copies if each["is_optional"]}
    offered = request["params"] | {"axis": request["axis"]}
    numbers = {name: value for name, value in offered.items() if name in keywords}
    with np.errstate(all="ignore"):  # hard inputs overflow
        returned = function(*positional, **named, **numbers)
        for operand, data in [] if request["in_place"] else copies:
            transfer(os.pwritev, memory, data, operand)  # for the program to see any change
        write_outputs(memory, request, returned)


def describe(request: Request) -> str:
    inputs = (f"{each['name']} {each['type']} {tuple(each['shape'])}" for each in request["inputs"])
    return f"ulpbench called the function on {', '.join(inputs)}"


def serve(function: Callable[..., object], connection: socket.socket) -> None:
    """Until the program ends."""
    keywords = keywords_of(function)
    while True:
        try:
            text, passed, _, _ = socket.recv_fds(connection, MOST_REQUEST_BYTES, 1)
        except ConnectionResetError:  # it ended with a packet unread
            return
        if not text:
            return
        request: Request = json.loads(text)
        try:
            call(function, keywords, request, passed[0])
            answer = ANSWERED
        except Exception as error:
            if not request["may_decline"]:
                error.add_note(describe(request))
                raise
            answer = DECLINED
        finally:
            os.close(passed[0])
        with contextlib.suppress(ConnectionError):  # its status will say why
            connection.send(answer, socket.MSG_NOSIGNAL)
