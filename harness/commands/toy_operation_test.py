"""The harness has no code per operation: one new file is enough for every command."""

import shlex

import numpy as np
from testing import Ulpbench

BACKEND = """
    #include <ulpbench/backend.h>
    static void rebase(const ulpb_call *call, size_t origin) {
      const ulpb_tensor *x = call->inputs[0];
      size_t count = 1, length = x->rank ? x->shape[x->rank - 1] : 1;
      for (uint32_t i = 0; i < x->rank; i++) count *= x->shape[i];
      const float *in = x->data;
      for (size_t i = 0; i < count; i++)
        ((float *)call->outputs[0]->data)[i] =
            (float)call->params[0] * (in[i] - in[i - i % length + origin % length]);
    }
    static void right(const ulpb_call *call) { rebase(call, 0); }
    static void wrong(const ulpb_call *call) { rebase(call, 1); }
    static const ulpb_claim exact = {sizeof exact};
    static const ulpb_kernel rows[] = {{"rebase", "f32", "default", .claim = &exact, .run = right},
                                       {"rebase", "f32", "wrong", .claim = &exact, .run = wrong}};
    ULPB_EXPORT(rows);"""


def test_every_command(ulpbench):
    toy = Ulpbench(ulpbench.program.with_name("toy_ulpbench"), ulpbench.folder)
    backend = f"--backend={toy.compile('toy', BACKEND)}"
    small = [backend, "--shape=4x50"]
    assert "no operation 'rebase'" in ulpbench("list", backend, status=2).stdout
    assert [r["op"] for r in toy("list", backend).results] == ["rebase"] * 2

    right, wrong = toy("verify", *small, status=1).results
    assert (right["verdict"], wrong["verdict"]) == ("pass", "fail")
    toy(*shlex.split(wrong["failure"]["replay"])[1:], status=1)

    x = np.float32([[1, 2, 4], [5, 3, 1]])
    y = toy.compute(backend, "--param=factor=3", inputs=[x])
    assert y.tolist() == [[0, 3, 9], [0, -6, -12]]
    files = ["--op=rebase", "--input=input0.npy", "--output=output.npy"]
    toy("judge", *files, "--param=factor=3")
    toy("judge", *files, "--param=factor=2", status=1)
    assert "needs a factor" in toy.refuses("judge", *files)

    [timed] = toy("bench", *small, "--variant=default").results
    assert timed["ns_per_element"] > 0 and timed["params"] == "factor=2"
    (toy.folder / "outcome.json").rename(toy.folder / "bench.json")
    toy("report", "bench.json", "--output=toy.html")
    assert "rebase" in (toy.folder / "toy.html").read_text()
    assert "default" in toy("pick", *small, "--max-ulp=0").stdout
    gated = toy("gate", "toy.so", "toy.so", "--variant=default", "--shape=4x50", "--threshold=500")
    assert {r["op"] for r in gated.results} == {"rebase"}
