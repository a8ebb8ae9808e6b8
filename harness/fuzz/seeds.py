"""Write valid inputs for the fuzzer to start from. The first byte picks the parser."""

import io
import platform
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
from testing import RELEASE, safetensors

CASE = "op=softmax,types=f32:bf16,backend=scalar,variant=default,shape=3x9x2,axis=1"
VERIFY = [
    str(RELEASE / "ulpbench"),
    "verify",
    "--backend=scalar",
    "--op=rmax",
    "--shape=3",
    "--json=-",
]
MANIFEST = """{"ulpbench": "1", "op": "elu", "types": "f32:f32", "axis": "-1", "params": "alpha=2",
"seed": "1", "calls": "1"}"""
POLICY = """# percent
[thresholds]
default = 3
[accuracy]
exp = 0
[accept slower]
check = time
op = softmax
types = f32*
up_to = 12
"""
PROJECT = """[kernel "exp"] ; a family
backend = 'exp.c:vexp_*'
op = \\
exp
types: f32
call = f(n, x, y); # all
  #if A
  g("#");
isa = avx2 neon
claim = max_ulp = 3, flushes
overread = 16
[accept bug #7]
kernel = exp
failure = accuracy special_value
inputs = far from 0, masked
up_to = 2.5
until = 2031-12-24
"""
SYNTAX_TREE = """exp_*
Dumping mine::exp_u4:
FunctionDecl 0x1 </k.c:8:1, col:69> col:6 exp_u4 'void (size_t)' static
|-ParmVarDecl 0x2 <col:40, col:47> col:47 used n 'size_t':'unsigned long'
`-CompoundStmt 0x3 <col:50, col:69>
"""
QEMU_LOG = """IN: boundary
0x10:  d503e01f  nop

Trace 0: 0x1 [0/10/0/200]
IN:
0x20:\x20
OBJD-T: 1fe003d51fe003d5

Trace 0: 0x2 [0/20/0/200]
7 futex(0x8)Trace 1: 0x2 [0/20/0/200]
Stopped execution of TB chain before 0x2
Trace 0: 0x2 [0/20/0/200]
--- SIGSEGV {} ---
Trace 0: 0x2 [0/20/0/200]
IN:
0x24:  0xd503e01f

Trace 0: 0x3 [0/24/0/601]
Trace 0: 0x1 [0/10/0/200]
Trace 0: 0x2 [0/20/0/200]
"""
FUNCTIONS = [
    "_ZGVeM16vv___powf_finite",
    "Sleef_finz_expd4_u10avx2",
    "xnn_f32_vexp_ukernel__avx512f_u16",
    "_ZN4mine7softmaxEPKfPfmm",
]


def npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(method: int) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.comment = MANIFEST.encode()
        archive.writestr("a.x.npy", npy(np.zeros((2, 3), "f4")))
        with archive.open("a.max.npy", "w", force_zip64=True) as member:
            member.write(npy(np.zeros((2, 1), "V2")))
    return file.getvalue()


def main() -> None:
    seeds = [
        (0, npy(np.zeros((2, 3), "f4"))),
        (0, npy(np.zeros((2, 1, 3), ">f2", order="F"))),
        (0, safetensors({"x": ("BF16", np.zeros((2, 3), "u2")), "y": ("I8", np.zeros(3, "i1"))})),
        (0, npz(zipfile.ZIP_STORED)),
        (0, npz(zipfile.ZIP_DEFLATED)),
        (1, b"8x128x49"),
        (2, b'# list\r\n--axis=0,1 96x1000 16x8_n"name:2*3"\n--reset\n'),
        (1, b"torch.Size([64, 1024])"),
        (2, "--mb=0,2 --axis=1,\\\n0 --batch=other (2, 3) \\\n".encode("utf-16")),
        (5, b"tensor([[1., -inf],\n [np.float32(2e3) 4,]], dtype=torch.float16)"),
        (6, subprocess.check_output(VERIFY, stderr=subprocess.DEVNULL)),
        (7, POLICY.encode()),
        (10, SYNTAX_TREE.encode()),
        (10, b"k.o: my\\ k.c $$a.h \\\n b\\#.h"),
        (11, b"max_ulp=3.5\ndomain=-87:0x1p6\nflushes\nin_place=off\nalignment=32"),
        (12, QEMU_LOG.encode()),
        (13, b"attention_softmax\nf32,f16:f32 x mask scale axis has_mask"),
        (13, b"softmax\nbf16 x scale"),
        (13, b"quantized_softmax\ns8,u8 x multiplier"),
        (9, PROJECT.encode()),
        *((8, name.encode()) for name in FUNCTIONS),
        (3, f"{CASE},pattern=wide,seed=7,layout=blocked8:padded,gap=3,in_place=1".encode()),
        (3, f"{CASE},param=post=add+clip:0:1+sum,broadcast=0:2,values=1:-inf,values=2".encode()),
        (3, f"{CASE},rounds=3,filler=nan,period=9,sliced=1:2".encode()),
        (3, f"{CASE},prior=same_shape,after=5,timed_calls=4".encode()),
        (3, b"op=exp,types=f16,backend=x,variant=y,shape=64,bits=31740,max_ulp=1"),
        (4, (RELEASE / "backends" / "faulty" / f"conduct-{platform.machine()}.so").read_bytes()),
    ]
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for number, (parser, contents) in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(bytes([parser]) + contents)


if __name__ == "__main__":
    main()
