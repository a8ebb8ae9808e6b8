"""Check softmax on more than 2^31 elements, which is past the harness's own limit.

Calls a backend directly, and needs 9 GiB of memory, so it is run on demand:
    out/venv/bin/python scripts/check_huge.py out/release/backends/avx2.so
"""

import ctypes as c
import sys

import numpy as np

ROWS, COLUMNS = 2**21 + 3, 1024
F32, S8 = 2, 7


class Tensor(c.Structure):
    _fields_ = (
        ("size_type_rank", c.c_uint32 * 3),
        ("data", c.c_void_p),
        ("shape", c.c_size_t * 6),
        ("stride", c.c_ssize_t * 6),
        ("block", c.c_size_t),
    )


class Call(c.Structure):
    _fields_ = (("counts", c.c_uint32 * 6), ("pointers", c.c_void_p * 6))


class Row(c.Structure):
    _fields_ = (
        ("names", c.c_char_p * 4),
        ("claim", c.c_void_p),
        ("run", c.CFUNCTYPE(None, c.c_void_p)),
        ("prepare", c.CFUNCTYPE(c.c_char_p, c.c_void_p, c.c_void_p)),
    )


class Table(c.Structure):
    _fields_ = (("sizes", c.c_uint32 * 3), ("rows", c.POINTER(Row)))


def aligned(size: int) -> np.ndarray:
    memory = np.zeros(size + 128, "u1")
    return memory[-memory.ctypes.data % 128 :]


def run_in_place(row: Row, x: np.ndarray, code: int, axis: int) -> None:
    tensor = Tensor((c.sizeof(Tensor), code, 2), x.ctypes.data, x.shape, (x.shape[1], 1))
    operands = (c.c_void_p * 1)(c.addressof(tensor))
    state = aligned(16384)
    pointers = (c.addressof(operands), c.addressof(operands), None, state.ctypes.data)
    call = Call((c.sizeof(Call), axis, 1, 1, 0, 1), pointers)
    scratch_bytes = c.c_size_t()
    row.prepare(c.byref(call), c.byref(scratch_bytes))
    scratch = aligned(scratch_bytes.value)
    call.pointers[4] = scratch.ctypes.data
    row.run(c.byref(call))


def main() -> None:
    table = Table.in_dll(c.CDLL(sys.argv[1]), "ulpbench_backend")
    rows = {tuple(row.names[:3]): row for row in table.rows[: table.sizes[2]]}
    cases = [
        (b"softmax", b"f32", F32, "f4", (ROWS, COLUMNS), 1, 1 / COLUMNS),
        (b"softmax", b"f32", F32, "f4", (COLUMNS, ROWS), 0, 1 / COLUMNS),
        (b"log_softmax", b"s8", S8, "i1", (ROWS, COLUMNS), 1, -7),
    ]
    for op, types, code, dtype, shape, axis, expected in cases:
        x = np.full(shape, 5, dtype)
        run_in_place(rows[op, types, b"default"], x, code, axis)
        if not np.allclose([x.min(), x.max()], expected, rtol=6 * 2**-23, atol=0):
            sys.exit(f"FAIL {op.decode()} {types.decode()} on axis {axis}: {x.min()} to {x.max()}")
        print(f"pass {op.decode()} {types.decode()} on axis {axis}, {x.size} elements")
        del x


if __name__ == "__main__":
    main()
