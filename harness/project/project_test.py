"""ulpbench.ini: how it is read, what it selects, and which failures it accepts."""

import datetime

import pytest

PLAIN = """\
[kernel c library]
backend = libm.so.6:expf
signature = scalar
claim = max_ulp=3 flushes

[kernel ours]
backend = scalar
op = rmax exp
types = f32
variant = default
"""
AS_SAVED = {
    "crlf with a mark": b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode(),
    "utf-16": PLAIN.encode("utf-16"),
    "latin-1 comment": b"; caf\xe9\n" + PLAIN.rstrip().encode(),
    "as typed": """
        [ Kernel "c library" ]  # expf
          --Backend: 'libm.so.6:expf'   ; the system's
           signature=\u201cscalar\u201d
          claim = flushes,
          # a bound
          Max_ULP\u00a0= 3
        [KERNEL ours]
        backend\t=\tscalar
        op = rmax,
             exp
        types = \\
        f32
        variant = default
        cflags =
    """.encode(),
    "spaces in a claim": PLAIN.replace("max_ulp=3 ", "max_ulp = 3, ").encode(),
}
SOON = datetime.date.today() + datetime.timedelta(days=30)

FAULTY = """
#include <math.h>
#include <stddef.h>
void coarse_exp(const float *x, float *y, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = fabsf(x[i]) < 1 ? expf(x[i]) * (1 + 0x1p-20f) : expf(x[i]);
}
void nan_exp(const float *x, float *y, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = x[i] == -INFINITY ? NAN : expf(x[i]);
}
void worse_exp(const float *x, float *y, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = x[i] < -2 ? NAN : expf(x[i]);
}
void reading_exp(const float *x, float *y, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = expf(x[i]);
  (void)((volatile const float *)x)[n];
}
"""


def write(ulpbench, text, name="ulpbench.ini"):
    path = ulpbench.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def kernels(outcome):
    return [(r["backend"], r["op"]) for r in outcome.results]


@pytest.mark.parametrize("form", AS_SAVED)
def test_reads_as_people_save_it(ulpbench, form):
    clean = ulpbench("list", "--backend", write(ulpbench, PLAIN))
    assert kernels(clean) == [("c library", "exp"), ("ours", "exp"), ("ours", "rmax")]
    assert clean.results[0]["claim"]["max_ulp"] == 3
    assert ulpbench("list", "--backend", write(ulpbench, AS_SAVED[form])).results == clean.results


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[kernel a]\n\n# note\nbakend = scalar", "line 4: unknown key 'bakend'"),
        ("backend = scalar", "line 1: backend comes before any section"),
        ("[kernel a]\nscalar", "line 2: expected KEY = VALUE"),
        ("[kernel a\nbackend = scalar", "line 1: a section starts with"),
        ("[kernels a]", "line 1: a section is"),
        ("[kernel a]\nop = exp", "line 1: [kernel a] needs a backend"),
        ("[kernel a]\nbackend =", "line 2: backend has no value"),
        ("[kernel a]\nbackend = scalar\nbackend = avx2", "line 3: backend is given twice"),
        ("[kernel a]\nbackend = scalar\n[kernel A]", "line 3: there is already"),
        ("[kernel a]\nbackend = ulpbench.ini", "line 2: a backend cannot be another"),
        ("[kernel a]\nbackend = scalar\noverread = -1", "line 3: overread takes"),
        ("[kernel a]\nbackend = scalar\nclaim = flushs", "line 3: "),
        ("[kernel a]\nbackend = k.c:f\nisa = avx2, neno", "line 3: "),
        ("[kernel a]\nbackend = scalar\nop = epx", "line 3: "),
        ("[kernel a]\nbackend = scalar\nvariant = default none", "[kernel a]: unknown variant"),
        ("[accept why]\nkernel = a\nfailure = accuracy\nuntil = 2031-01-01", "needs up_to"),
        ("[accept why]\nkernel = a\nfailure = crash\nuntil = 2031-01-01", "needs says"),
        ("[accept why]\nkernel = a\nfailure = special_value", "line 1: [accept why] needs until"),
        ("[accept why]\nuntil = 01/02/2031", "line 2: until takes a date"),
        ("[accept why]\nfailure = nan", "line 2: unknown failure"),
        ("", "has no [kernel NAME]"),
    ],
)
def test_a_mistake_is_named(ulpbench, text, words):
    assert words in ulpbench.refuses("list", "--backend", write(ulpbench, text))


def test_is_read_only_when_named(ulpbench):
    write(ulpbench, "not a project")
    ulpbench("list", "--backend=scalar")


def test_the_command_line_narrows_it(ulpbench):
    name = write(ulpbench, PLAIN)
    assert kernels(ulpbench("list", f"--backend={name}:C*")) == [("c library", "exp")]
    assert kernels(ulpbench("list", "--backend", name, "--op=rmax")) == [("ours", "rmax")]
    assert "no [kernel other]" in ulpbench.refuses("list", f"--backend={name}:other")
    assert "two backends" in ulpbench.refuses(
        "list", "--backend=avx2", "--backend", write(ulpbench, "[kernel avx2]\nbackend = scalar")
    )


def test_every_command_takes_it_from_any_folder(ulpbench):
    (ulpbench.folder / "my $dir").mkdir()
    (ulpbench.folder / "my $dir" / "inc").mkdir()
    write(ulpbench, "#include <math.h>\n#define EXP expf\n", "my $dir/inc/how.h")
    source = '#include "how.h"\nstatic void go(int n, float *y, const float *x) {\n'
    write(ulpbench, source + "  while (n--) y[n] = EXP(x[n]);\n}\n", "my $dir/k.c")
    text = "[kernel k]\nbackend = k.c:go\nop = exp\ncflags = -Iinc\nisa = scalar\n"
    name = write(ulpbench, text + "call = int m = n; # all\n  f(m, y, x);", "my $dir/p.ini")
    assert ulpbench("run", "--backend", name, "--values=0").stdout == "1\n"
    for command in (["verify"], ["bench"], ["pick", "--max-ulp=1"]):
        assert kernels(ulpbench(*command, "--backend", name, "--shape=8"))[0] == ("k", "exp")
    for output in (name, "my $dir/k.c"):
        assert "overwrite" in ulpbench.refuses("list", "--backend", name, f"--json={output}")


def test_each_kernel_may_have_a_reference(ulpbench):
    text = "".join(
        f"[kernel {name}]\nbackend = libm.so.6:{name}f\nsignature = scalar\n"
        f"reference = libmpfr.so.6:mpfr_{truth}\n"
        for name, truth in (("asinh", "asinh"), ("cbrt", "cbrt"), ("sinh", "cbrt"))
    )
    results = ulpbench("verify", "--backend", write(ulpbench, text), "--values=3", status=1).results
    verdicts = {r["backend"]: r["verdict"] for r in results}
    assert verdicts == {"asinh": "pass", "cbrt": "pass", "sinh": "fail"}


def test_shards_must_share_it(ulpbench):
    for shard, text in ((1, PLAIN), (2, PLAIN.replace("=3", "=4"))):
        selection = ["--backend", write(ulpbench, text), "--shape=9"]
        ulpbench("verify", *selection, f"--shard={shard}/2", f"--json={shard}.json")
    ulpbench("report", "1.json", "2.json", status=2)


def test_accepts_a_known_failure_and_no_other(ulpbench):
    ulpbench.compile("faulty", FAULTY)
    nan = "failure = special_value\ninputs = special, masked, assorted"
    cases = {
        "known": ("coarse", "failure = accuracy\nup_to = 20", None),
        "grown": ("coarse", "failure = accuracy\nup_to = 5", "above 5"),
        "other kind": ("nan", "failure = accuracy\nup_to = 20", "of kind special_value"),
        "known nan": ("nan", nan, None),
        "more nan": ("worse", nan, "on inputs of the kind"),
        "read": ("reading", "failure = out_of_bounds\nsays = read past the end of x", None),
        "no write": ("reading", "failure = out_of_bounds\nsays = wrote", "says something else"),
        "expired": ("coarse", "failure = accuracy\nup_to = 20", "expired on 2020-01-01"),
    }
    text = "".join(
        f"[kernel {name}]\nbackend = faulty.so:{function}_exp\nmax_ulp = 1\n"
        f"[accept bug #7 in {name}]\nkernel = {name}\n{terms}\n"
        f"until = {'2020-01-01' if name == 'expired' else SOON}\n"
        for name, (function, terms, _) in cases.items()
    )
    name = write(ulpbench, text)
    for result in ulpbench("verify", "--backend", name, "--shape=8x64", status=1).results:
        objection = cases.pop(result["backend"])[2]
        assert result["verdict"] == "fail"
        assert ("accepted_failure" in result) == (objection is None), result["notes"]
        assert objection is None or objection in " ".join(result["notes"])
    assert not cases

    alone = ulpbench("verify", f"--backend={name}:known", "--shape=8x64")
    assert all(words in alone.stdout for words in ("bug #7 in known", str(SOON), "0 passed"))
    ulpbench("gate", f"{name}:known", f"{name}:known", "--shape=8x64", "--threshold=1000")
    ulpbench("gate", f"{name}:known", f"{name}:grown", "--shape=8x64", status=1)
    mended = ulpbench("verify", f"--backend={name}:known", "--values=5")
    assert "excused nothing" in mended.stdout


def test_an_acceptance_is_not_for_a_namesake_in_another_file(release):
    release.compile("faulty", FAULTY)
    kernel = "[kernel k]\nbackend = faulty.so:coarse_exp\nmax_ulp = 1\n"
    accept = f"[accept it]\nkernel = k\nfailure = accuracy\nup_to = 20\nuntil = {SOON}\n"
    (release.folder / "a.ini").write_text(kernel)
    (release.folder / "b.ini").write_text(kernel + accept + PLAIN)
    words = ["verify", "--backend=b.ini:c library", "--values=0.5"]
    release(*words, "--backend=b.ini:k")
    release(*words, "--backend=a.ini", status=1)
