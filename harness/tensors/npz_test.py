"""Archives as NumPy and zip tools write them, and damaged ones."""

import io
import struct
import zipfile

import ml_dtypes
import numpy as np
import pytest

X = np.random.default_rng(0).normal(size=(3, 5)).astype("f4")
LONG = np.random.default_rng(0).normal(size=(5, 4000)).astype("f4")  # past the longest header
EXP = ["--backend=scalar", "--op=exp", "--variant=default"]


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def saved(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def zipped(*members, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, contents in members:
            archive.writestr(name, contents)
    return file.getvalue()


def wholly_zip64():
    """As NumPy writes a file of several GiB."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 10)
        return saved(np.savez_compressed, ids=np.arange(3), x=LONG)


def streamed():
    """As NumPy writes to a pipe: each member's size follows its data."""

    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    file = Pipe()
    np.savez(file, x=LONG)
    return file.getvalue()


FORMS = {
    "stored": lambda: saved(x=LONG),
    "deflated": lambda: saved(np.savez_compressed, x=np.asfortranarray(LONG.astype(">f4"))),
    "zip64": wholly_zip64,
    "streamed": streamed,
    "repacked": lambda: zipped(
        ("d/", ""), ("d/é:1.npy", npy(LONG)), ("__MACOSX/d/._é:1.npy", "x"), ("README", "hi")
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(ulpbench, form):
    (ulpbench.folder / "x.npz").write_bytes(FORMS[form]())
    ulpbench("run", *EXP, "--input=x.npz", "--output=y.npz")
    np.testing.assert_allclose(np.load(ulpbench.folder / "y.npz")["y"], np.exp(LONG), rtol=1e-6)


def flipped(contents, at):
    return contents[:at] + bytes([contents[at] ^ 1]) + contents[at + 1 :]


def declaring(contents, size):
    """With another unpacked size for each member in the directory."""
    first, *entries = contents.split(b"PK\1\2")
    return b"PK\1\2".join([first, *(e[:20] + struct.pack("<I", size) + e[24:] for e in entries)])


def header_of(shape):
    file = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


def deflated(*members):
    return zipped(*members, method=zipfile.ZIP_DEFLATED)


DAMAGED = {
    "truncated": (lambda: saved(x=X)[:-30], "cut short"),
    "halved": (lambda: saved(x=LONG)[:40000], "cut short"),
    "empty": (saved, "holds no tensor"),
    "pickled": (lambda: saved(x=X, o=np.array([{}])), "'o' is refused: it holds pickled"),
    "pickled field": (lambda: saved(x=X, o=np.zeros(1, "f4,O")), "pickled"),
    "torch.save": (lambda: zipped(("x/data.pkl", "."), ("x/data/0", "1234")), "pickled"),
    "crc": (lambda: flipped(saved(x=X), 200), "CRC"),
    "crc, long": (lambda: flipped(saved(x=LONG), 79000), "CRC"),
    "crc, dtype": (
        lambda: saved(a=X, x=LONG).replace(b"<f4", b"<f5").replace(b"<f5", b"<f4", 1),
        "CRC",
    ),
    "stream": (lambda: flipped(saved(np.savez_compressed, x=LONG), 70000), "damaged"),
    "twice": (lambda: zipped(("x.npy", npy(X)), ("x", npy(X))), "two tensors called 'x'"),
    "same name": (lambda: saved(x=X, y=X).replace(b"y.npy", b"x.npy"), "two tensors called 'x'"),
    "no npy": (lambda: zipped(("a.npy", npy(X)), ("x.npy", "1, 2, 3")), "not a .npy file"),
    "bomb": (lambda: declaring(deflated(("a.npy", "0"), ("b.npy", "0")), 3 << 30), "of 4 GiB"),
    "many elements": (
        lambda: declaring(deflated(("x.npy", header_of((2**29,)) + bytes(70000))), 2**31 + 128),
        "limit of 2^28",
    ),
    "more than declared": (lambda: declaring(deflated(("x.npy", npy(X) + b"0")), 188), "damaged"),
    "less than declared": (lambda: declaring(deflated(("x.npy", npy(X)[:-1])), 188), "damaged"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damaged_archives(ulpbench, damage):
    make, cause = DAMAGED[damage]
    (ulpbench.folder / "x.npz").write_bytes(make())
    line = ulpbench.refuses("verify", *EXP, "--input=x.npz")
    assert "x.npz" in line and cause in line


def test_no_flipped_bit_changes_a_result(release):
    contents = saved(np.savez_compressed, x=X)
    outputs = set()
    for at in np.random.default_rng(0).choice(len(contents), 60, replace=False):
        (release.folder / "x.npz").write_bytes(flipped(contents, at))
        outcome = release("run", *EXP, "--input=x.npz", status=None)
        outputs.add((outcome.status, outcome.stdout))
    assert sorted(status for status, _ in outputs) == [0, 2]


def test_an_output_joins_the_other_members(ulpbench):
    path = ulpbench.folder / "a.npz"
    np.savez_compressed(path, p=X, y=X, notes=np.array([{"by": "me"}]))
    outcome = ulpbench("run", *EXP, "--values=0,0", "--output=a.npz")
    assert "keeps its 2 other tensors" in outcome.stderr
    ulpbench("run", *EXP, "--values=0", "--output=a.npz:one")
    kept = np.load(path, allow_pickle=True)
    assert list(kept) == ["p", "y", "notes", "one"] and kept["notes"][0] == {"by": "me"}
    assert (kept["p"] == X).all() and kept["y"].tolist() == [1, 1]
    ulpbench("judge", "--op=exp", "--values=0,0", "--output=a.npz:y")
    assert "overwrite the input" in ulpbench.refuses("run", "--input=a.npz:p", "--output=a.npz:q")
    path.write_bytes(damaged := path.read_bytes()[:-30])
    assert "cut short" in ulpbench.refuses("run", *EXP, "--values=0", "--output=a.npz:q")
    assert path.read_bytes() == damaged


def test_bfloat16_as_ml_dtypes_saves_it(ulpbench):
    x = X.astype(ml_dtypes.bfloat16)
    np.savez(ulpbench.folder / "a.npz", x=x, y=np.exp(x.astype("f8")).astype(x.dtype))
    files = ["--input=a.npz:x", "--output=a.npz:y"]
    [result] = ulpbench("judge", "--op=exp", *files, "--max-ulp=0.51").results
    assert result["types"] == "bf16"


def test_operands_go_by_their_names(ulpbench):
    np.savez(ulpbench.folder / "x.npz", b=np.float32([1]), a=np.float32([5]))
    assert ulpbench("run", "--backend=scalar", "--op=sub", "--input=x.npz").stdout == "4\n"


def test_a_failure_on_a_member_replays(release):
    np.savez(release.folder / "x.npz", fine=X, far=np.tile(X, 40) + 200)
    selection = ["--backend=faulty", "--variant=no_maximum", "--input=x.npz"]
    results = {r["input"]: r["verdict"] for r in release("verify", *selection, status=1).results}
    assert results == {"x.npz:fine": "pass", "x.npz:far": "fail"}
    case = "op=softmax,types=f32,backend=faulty,variant=no_maximum,shape=3x200,file=x.npz:far"
    release("replay", case, status=1)
