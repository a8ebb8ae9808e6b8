"""safetensors, lists of shapes, large tensors, and output files that must not be damaged."""

import json
import os
import resource
import signal

import numpy as np
import pytest
from testing import safetensors

SOFTMAX = ["--backend=scalar", "--op=softmax", "--variant=default"]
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


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_benchdnn_shape_lists(ulpbench, start, newline):
    lines = ["# resnet", "", '3x10_n"fc #1 *2"  2X5 # two', "--axis=0", "4x3x2", "--reset", "7"]
    (ulpbench.folder / "shapes").write_bytes((start + newline.join(lines)).encode())
    results = ulpbench("verify", *SOFTMAX, "--types=f32", "--shapes=shapes").results
    assert [(r["shape"], r.get("axis")) for r in results] == [
        ("3x10", None),
        ("2x5", None),
        ("4x3x2", 0),
        ("7", None),
    ]


def test_bad_shape_lists(ulpbench):
    (ulpbench.folder / "shapes").write_text("3x10\n\n3xten\n")
    assert "line 3, '3xten'" in ulpbench.refuses("verify", "--shapes=shapes")
    (ulpbench.folder / "shapes").write_text("3x10\n", encoding="utf-16")
    assert "UTF-8" in ulpbench.refuses("verify", "--shapes=shapes")


def test_a_large_tensor_is_judged_whole_slab_by_slab(release):
    x = np.zeros((5, 2000, 3000), "f4")
    y = np.full_like(x, 1 / 2000)
    y[4, 1999, 2998] *= 1.01
    files = ["--input", release.save("x.npy", x), "--output", release.save("y.npy", y)]
    [result] = release("judge", "--op=softmax", "--axis=1", *files, status=1).results
    assert result["elements"] == x.size and result["failure"]["element"] == "y[4, 1999, 2998]"


def test_a_full_disk_leaves_the_old_file(ulpbench):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    ulpbench("list", "--backend=scalar", "--json=list.json")
    (ulpbench.folder / "page.html").write_text("kept")
    outcome = ulpbench(
        "report", "list.json", "--output=page.html", status=2, preexec_fn=limit_file_size
    )
    assert "cannot write page.html" in outcome.stderr
    assert (ulpbench.folder / "page.html").read_text() == "kept"
    assert sorted(os.listdir(ulpbench.folder)) == ["list.json", "page.html"]
