"""safetensors, large tensors, and output files that must not be damaged."""

import json
import os
import resource

import numpy as np
import pytest
from testing import safetensors

SCALAR = ["--backend=scalar", "--variant=default"]
SOFTMAX = [*SCALAR, "--op=softmax"]
HALVES = ("BF16", np.full((2, 4), 0x3F00, "u2"))


def test_bf16_goes_in_and_out_as_safetensors(ulpbench):
    (ulpbench.folder / "x.safetensors").write_bytes(safetensors({"x": HALVES}))
    ulpbench("run", *SOFTMAX, "--input=x.safetensors", "--output=y.safetensors")
    contents = (ulpbench.folder / "y.safetensors").read_bytes()
    end = 8 + int.from_bytes(contents[:8], "little")
    assert json.loads(contents[8:end]) == {
        "y": {"dtype": "BF16", "shape": [2, 4], "data_offsets": [0, 16]}
    }
    assert np.frombuffer(contents[end:], "u2").tolist() == [0x3E80] * 8
    assert "as f32" in ulpbench("run", *SOFTMAX, "--input=x.safetensors", "--output=y.npy").stderr
    assert np.load(ulpbench.folder / "y.npy").tolist() == [[0.25] * 4] * 2


def test_tensors_of_a_file_by_name(ulpbench):
    tensors = {"a": HALVES, "b.c": ("F32", np.ones(3, "f4"))}
    (ulpbench.folder / "x.safetensors").write_bytes(safetensors(tensors))
    both = ulpbench("verify", *SOFTMAX, "--input=x.safetensors").results
    assert {(r["input"], r["shape"]) for r in both} == {
        ("x.safetensors:a", "2x4"),
        ("x.safetensors:b.c", "3"),
    }
    assert {
        r["shape"] for r in ulpbench("verify", *SOFTMAX, "--input=x.safetensors:b.c").results
    } == {"3"}
    assert "no tensor of that name" in ulpbench.refuses("verify", "--input=x.safetensors:d")


def test_colons_in_folders_and_in_tensor_names(ulpbench):
    for folder in ("12", "12:30"):
        (ulpbench.folder / folder).mkdir()
    tensors = {"x": HALVES, "logits:0": ("F32", np.ones(4, "f4"))}
    (ulpbench.folder / "12:30" / "x.safetensors").write_bytes(safetensors(tensors))
    outcome = ulpbench("run", *SOFTMAX, "--input=12:30/x.safetensors:logits:0")
    assert outcome.stdout == "0.25,0.25,0.25,0.25\n"


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (safetensors({"x": HALVES})[:-1], "past the end"),
        (safetensors({"x": HALVES})[:20], "cut short"),
        (safetensors({"x": ("F32", HALVES[1])}), "do not match"),
        (safetensors({"x": ("I64", np.zeros(2, "i8"))}), "unsupported dtype I64"),
        (safetensors({"x": HALVES}).replace(b"[2, 4]", b"[2,-4]"), "list of sizes"),
    ],
)
def test_damaged_safetensors(ulpbench, contents, cause):
    (ulpbench.folder / "x.safetensors").write_bytes(contents)
    assert cause in ulpbench.refuses("verify", "--input=x.safetensors")


def tensors_in(path):
    """The metadata, and each tensor's dtype, shape and bytes. Checks the format's rules."""
    contents = path.read_bytes()
    start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:start])
    metadata = header.pop("__metadata__", None)
    edges = [0, *sorted(edge for t in header.values() for edge in t["data_offsets"])]
    assert edges[::2] == [*edges[1::2], len(contents) - start], "the data has a gap"
    return metadata, {
        name: (t["dtype"], t["shape"], contents[start:][slice(*t["data_offsets"])])
        for name, t in header.items()
    }


def test_outputs_go_into_a_file_by_name_beside_its_other_tensors(ulpbench):
    path = ulpbench.folder / "a.safetensors"
    old = safetensors({"on": ("BOOL", np.ones(3, "?")), "p": HALVES, "q": ("F8_E5M2", HALVES[1])})
    end = 8 + int.from_bytes(old[:8], "little")
    header = json.dumps(json.loads(old[8:end]) | {"__metadata__": {"by": "me"}}).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + old[end:])
    path.chmod(0o600)
    _, before = tensors_in(path)
    (ulpbench.folder / "a.safetensors:p").write_text("a file of that very name")
    call = ["--op=raddstoreexpminusmax", "--values=0,0"]
    outputs = ["--output=a.safetensors:p", "--output=./a.safetensors:total:0"]
    assert "keeps its 2 other tensors" in ulpbench("run", *SCALAR, *call, *outputs).stderr
    written = {
        "p": ("F32", [2], np.ones(2, "f4").tobytes()),
        "total:0": ("F32", [1], np.float32(2).tobytes()),
    }
    assert tensors_in(path) == ({"by": "me"}, before | written)
    assert path.stat().st_mode & 0o777 == 0o600
    ulpbench("judge", *call, *outputs)
    ulpbench("run", *SOFTMAX, "--values=0", "--output=a.safetensors")
    assert set(tensors_in(path)[1]) == {"on", "p", "q", "total:0", "y"}
    ulpbench("run", *SOFTMAX, "--values=0", "--output=new.safetensors:p")
    assert set(tensors_in(ulpbench.folder / "new.safetensors")[1]) == {"p"}


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ("y.npy:y", "only .npz and .safetensors files"),
        ("notes:y", "only .npz and .safetensors files"),
        ("y.safetensors:", "no name for a tensor"),
        ("y.safetensors:__metadata__", "no name for a tensor"),
        ("y.safetensors:a ./y.safetensors:a", "twice"),
        ("y.safetensors y.safetensors:y", "twice"),
        ("y.safetensors y.safetensors", "same file"),
        ("notes.safetensors:y", "not a .safetensors file"),
    ],
)
def test_tensors_that_cannot_be_written(ulpbench, outputs, cause):
    for name in ("notes", "notes.safetensors"):
        (ulpbench.folder / name).write_text("kept")
    call = ["run", *SCALAR, "--op=raddstoreexpminusmax", "--values=0"]
    assert cause in ulpbench.refuses(*call, *(f"--output={each}" for each in outputs.split()))
    assert [file.read_text() for file in ulpbench.folder.iterdir()] == ["kept"] * 2


def test_integers_among_floats_are_skipped_by_name(ulpbench):
    tensors = {
        "ids": ("I64", np.zeros(2, "i8")),
        "positions": ("I32", np.zeros(2, "i4")),
        "x": ("F32", np.ones(2, "f4")),
        "mask": ("BOOL", np.ones(2, "?")),
    }
    (ulpbench.folder / "a.safetensors").write_bytes(safetensors(tensors))
    outcome = ulpbench("verify", *SOFTMAX, "--input=a.safetensors")
    assert {r["input"] for r in outcome.results} == {"a.safetensors:x"}
    skips = [line for line in outcome.stderr.splitlines() if line.endswith("skipped")]
    assert all(n in line for n, line in zip(("ids", "mask", "positions"), skips, strict=True))
    ulpbench("run", *SOFTMAX, "--input=a.safetensors", "--output=y.npy")
    ulpbench("judge", "--op=softmax", "--input=a.safetensors", "--output=y.npy")
    assert "dtype I64" in ulpbench.refuses("verify", *SOFTMAX, "--input=a.safetensors:ids")
    assert "holds s32" in ulpbench.refuses("verify", *SOFTMAX, "--input=a.safetensors:positions")


def test_a_large_tensor_is_judged_whole_slab_by_slab(release):
    x = np.zeros((5, 2000, 3000), "f4")
    y = np.full_like(x, 1 / 2000)
    y[4, 1999, 2998] *= 1.01
    files = ["--input", release.save("x.npy", x), "--output", release.save("y.npy", y)]
    [result] = release("judge", "--op=softmax", "--axis=1", *files, status=1).results
    assert result["elements"] == x.size and result["failure"]["element"] == "y[4, 1999, 2998]"


def test_a_full_disk_leaves_the_old_file(ulpbench):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    ulpbench("list", "--backend=scalar", "--json=list.json")
    (ulpbench.folder / "page.html").write_text("kept")
    outcome = ulpbench(
        "report", "list.json", "--output=page.html", status=2, preexec_fn=limit_file_size
    )
    assert "cannot write page.html" in outcome.stderr
    assert (ulpbench.folder / "page.html").read_text() == "kept"
    assert sorted(os.listdir(ulpbench.folder)) == ["list.json", "page.html"]
