"""The commands, as a user meets them."""

import json
import os
import pty
import shlex
import subprocess

import numpy as np
import pytest
from testing import ROOT, SANITIZE, Ulpbench, safetensors

EXP = ["--backend=scalar", "--op=exp", "--types=f32", "--variant=default"]


def backend_source(body, row='"exp", "f32", "default", .claim = &claim'):
    return f"""
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <ulpbench/backend.h>
        static void run(const ulpb_call *call) {{
          float *x = call->inputs[0]->data, *y = call->outputs[0]->data;
          size_t n = 1;
          for (uint32_t i = 0; i < call->inputs[0]->rank; i++) n *= call->inputs[0]->shape[i];
          for (size_t i = 0; i < n; i++) y[i] = expf(x[i]);
          {body}
        }}
        static const char *prepare(const ulpb_call *call, size_t *scratch) {{
          *scratch = 100;
          return call->inputs[0]->shape[0] == 13 ? "unlucky" : NULL;
        }}
        static const ulpb_claim claim = {{sizeof claim, .max_ulp = 1}};
        static const ulpb_kernel rows[] = {{{{{row}, .run = run, .prepare = prepare}}}};
        ULPB_EXPORT(rows);"""


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "verify",
        "bench",
        "run",
        "inputs",
        "judge",
        "gate",
        "pick",
        "report",
        "replay",
        "new",
    ],
)
def test_help_has_examples(ulpbench, command):
    assert f"\n  ulpbench {command}" in ulpbench(command, "--help").stdout
    assert f"\n  ulpbench {command}" in ulpbench("--help").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("frobnicate", "unknown command 'frobnicate'"),
        ("verify --frobnicate", "--frobnicate"),
        ("verify stray", "stray"),
        ("verify --backend mmx", "unknown backend 'mmx'; there are avx2"),
        ("verify --backend gone.so", "gone.so: No such file"),
        ("verify --backend .", "holds no backend"),
        ("verify --op sofmax", "unknown operation 'sofmax'"),
        ("verify --types f33", "unknown types 'f33'"),
        ("verify --backend scalar --variant quick", "unknown variant 'quick'"),
        ("verify --backend scalar --op rmax --variant accurate", "no kernel matches"),
        ("verify --backend scalar --op exp --op softmax --exhaustive", "matches --op softmax"),
        ("verify --backend scalar --overread 4", "--overread is for a bare function"),
        ("judge --op exp --values 1 --output y --types f32 --types f64", "one --types"),
        ("verify --input gone.npy", "gone.npy: No such file"),
        ("verify --input .", "folder"),
        ("verify --shape 3by4", "3by4"),
        ("verify --shape 99999x99999", "limit"),
        ("verify --shape 3x4 --axis 2", "out of range"),
        ("verify --max-ulp nan", "--max-ulp"),
        ("verify --json no/folder.json", "cannot write"),
        ("verify --backend scalar --op softmax --exhaustive", "elementwise"),
        ("bench --suite huge", "unknown suite 'huge'"),
        ("bench --layout dense:sparse", "unknown layout 'sparse'"),
        ("bench --offset 64", "--offset"),
        ("run --op exp", "--input"),
        ("run --op exp --values 1,two", "'two'"),
        ("run --op exp --values 1,,2", "an item is empty"),
        ("verify --quick --thorough", "--quick cannot go"),
        ("verify --seed 0x10", "--seed takes a whole number"),
        ("verify --threads 257", "from 1 to 256"),
        ("run --op softmax --values 1,2 --types f64:f32", "does not take the types f64:f32"),
        ("run --op softmax --values 1,2 --param dst_scale=0", "dst_scale=0 is impossible"),
        ("run --op softmax --values 1,2 --param post=tanh", "unknown post-op 'tanh'"),
        ("run --op softmax --values 1,2 --param post=add", "takes 2 inputs"),
        ("run --op softmax --values 1,2 --values 1,2,3 --param post=add", "does not broadcast"),
        ("run --op exp --values 1 --param scale=1", "unknown parameter"),
        ("verify --shard 3/2", "--shard"),
        ("verify --op softmax --shape 40000000", "limit"),
        ("pick --op exp", "--max-ulp"),
        ("report gone.json --output a.html", "gone.json: No such file"),
    ],
)
def test_wrong_calls(ulpbench, arguments, cause):
    assert cause in ulpbench.refuses(*arguments.split())


RUNNING_COMMANDS = ["verify", "bench", "run", "pick --max-ulp=9", "gate scalar scalar"]


@pytest.mark.parametrize("command", [*(f"{c} --values=1" for c in RUNNING_COMMANDS), "list"])
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("--op=epx", "unknown operation 'epx'"),
        ("--types=f23", "unknown types 'f23'"),
        ("--variant=defualt", "unknown variant 'defualt'"),
        ("--backend=scaler", "'scaler'"),
        ("--signature=array", "--signature is for a bare function"),
    ],
)
def test_a_mistyped_selector_beside_a_valid_one(ulpbench, command, mistake, cause):
    assert cause in ulpbench.refuses(*command.split(), *EXP, mistake)


@pytest.mark.parametrize("command", RUNNING_COMMANDS)
@pytest.mark.parametrize(
    ("selection", "idle"),
    [
        ("--op=rmax --types=f32", "--op quantized_softmax"),
        ("--op=softmax --types=f32 --variant=accurate", "--types s8"),
        ("--op=rmax --variant=default", "--variant accurate"),
    ],
)
def test_a_selector_that_the_others_rule_out(ulpbench, command, selection, idle):
    words = f"{command} --backend=scalar --values=1 {selection} {idle}".split()
    assert f"no kernel matches {idle}" in ulpbench.refuses(*words)


def test_libraries_that_are_no_backends(ulpbench):
    (ulpbench.folder / "text.so").write_text("hello")
    assert "not a shared object" in ulpbench.refuses("list", "--backend=text.so")
    ulpbench.compile("plain", "int f(void) { return 1; }")
    assert "does not export ulpbench_backend" in ulpbench.refuses("list", "--backend=plain.so")
    ulpbench.compile("bomb", "__attribute__((constructor)) void f(void) { __builtin_trap(); }")
    assert "crashes while loading" in ulpbench.refuses("list", "--backend=bomb.so")
    ulpbench.compile("nameless", backend_source("", '0, "f32", "default"'))
    assert "lacks its op" in ulpbench.refuses("list", "--backend=nameless.so")


def test_verify_reports_the_error(ulpbench):
    x = np.random.default_rng(0).uniform(-80, 80, 5000).astype("f4")
    exact = np.exp(x.astype("f8"))
    got = ulpbench.compute(*EXP, inputs=[x])
    errors = abs(got - exact) / 2.0 ** (np.floor(np.log2(exact)) - 23)
    outcome = ulpbench("verify", *EXP, "--input=input0.npy", "--verbose")
    [result] = outcome.results
    assert result["max_ulp"] == pytest.approx(errors.max(), abs=1e-6)
    assert result["mean_ulp"] == pytest.approx(errors.mean(), abs=1e-6)
    assert result["histogram"][0] == {"up_to_ulp": 0.5, "count": (errors <= 0.5).sum()}
    assert float.fromhex(result["worst"]["input"]) == x[errors.argmax()]
    assert result["worst"]["input"] in outcome.stdout
    ulpbench("verify", *EXP, "--input=input0.npy", "--max-ulp", errors.max() + 1e-6)
    ulpbench("verify", *EXP, "--input=input0.npy", "--max-ulp", errors.max() - 1e-6, status=1)


def test_results_do_not_depend_on_the_number_of_jobs(release):
    one = release("verify", *EXP, "--jobs=1").results
    sanitized = Ulpbench(SANITIZE / "ulpbench", release.folder)
    assert sanitized("verify", *EXP, "--jobs=5").results == one
    seeds = [release("verify", *EXP, "--quick", f"--seed={seed}").results for seed in (1, 2)]
    assert seeds[0] != seeds[1]


def test_names_take_any_case(ulpbench):
    assert len(ulpbench("list", "--backend=SCALAR", "--op=Exp", "--types=F32").results) == 2


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ('puts("noise"); fflush(stdout); fputs("noise", stderr); getchar();', None),
        ("((char *)call->scratch)[99] = 1;", None),
        ("((char *)call->scratch)[100] = 1;", "out_of_bounds"),
        ("if (n) x[0] = 0.5f;", "input_modified"),
        ("exit(0);", "crash"),
        ("abort();", "crash"),
    ],
)
def test_conduct_of_a_users_backend(ulpbench, body, kind):
    library = ulpbench.compile("mine", backend_source(body))
    selection = ["--backend", library, *EXP, "--shape=3x5"]
    for command in ("verify", "bench"):
        mine, ours = ulpbench(command, *selection, status=1 if kind else 0).results
        assert mine.get("failure", {}).get("kind") == kind
        assert ours["verdict"] == "pass"


def test_kernel_that_crashes_only_while_timed(ulpbench):
    library = ulpbench.compile(
        "mine", backend_source("static int calls; if (++calls > 9) abort();")
    )
    mine, ours = ulpbench("bench", "--backend", library, *EXP, "--shape=9", status=1).results
    assert mine["verdict"] == "fail" and "ns_per_element" not in mine
    assert ours["ns_per_element"] > 0


def test_a_refusal_is_a_skip_and_no_pass(ulpbench):
    library = ulpbench.compile("mine", backend_source(""))
    [result] = ulpbench("verify", "--backend", library, "--shape=13", status=2).results
    assert (result["verdict"], result["reason"]) == ("skip", "refused: unlucky")


def test_bench_figures_agree(ulpbench):
    [result] = ulpbench("bench", *EXP, "--shape=64x100").results
    assert result["shape"] == "64x100" and result["execution"] == "native"
    assert result["ns_per_element"] == pytest.approx(np.median(result["samples_ns_per_element"]))
    assert result["elements_per_second"] == pytest.approx(1e9 / result["ns_per_element"])
    assert result["gb_per_second"] == pytest.approx(8 / result["ns_per_element"])
    assert result["copy_gb_per_second"] == pytest.approx(8 / result["copy_ns_per_element"])
    assert result["spread_percent"] >= 0


def test_bench_offsets_every_tensor(ulpbench):
    check = "if ((size_t)x % 64 != 12 || (size_t)y % 64 != 12) abort();"
    mine = ["--backend", ulpbench.compile("mine", backend_source(check)), "--shape=3x5"]
    [result] = ulpbench("bench", *mine, "--offset=3").results
    assert result["offset"] == 3 and result["ns_per_element"] > 0
    [result] = ulpbench("bench", *mine, "--offset=4", status=1).results
    assert result["failure"]["kind"] == "crash"
    ulpbench(*shlex.split(result["failure"]["replay"])[1:], status=1)


def test_bench_times_a_layout_only_where_it_is_taken(ulpbench):
    library = ulpbench.compile("mine", backend_source(""))
    outcome = ulpbench("bench", "--backend", library, *EXP, "--shape=3x5", "--layout=Stepped")
    mine, ours = outcome.results
    assert (mine["verdict"], mine["reason"]) == ("skip", "does not take this layout")
    assert ours["layout"] == "stepped:stepped" and ours["ns_per_element"] > 0
    assert "3x5, stepped:stepped" in outcome.stdout


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="takes two processors")
def test_a_backends_own_threads_get_every_processor(ulpbench):
    source = "#define _GNU_SOURCE\n#include <sched.h>\n" + backend_source(
        "cpu_set_t set; sched_getaffinity(0, sizeof set, &set); if (CPU_COUNT(&set) < 2) abort();"
    )
    ulpbench("verify", "--backend", ulpbench.compile("mine", source), "--shape=9", "--threads=2")


def test_json_on_stdout_is_alone_there(ulpbench):
    document = json.loads(ulpbench("verify", *EXP, "--shape=5", "--json", "-").stdout)
    assert document["format"] == 1 and document["complete"] and document["machine"]["processors"]


def test_run_with_a_given_max(ulpbench):
    x, peak = np.float32([[0, 1], [2, 3]]), np.float32([[2], [3]])
    selection = ["--op=raddstoreexpminusmax"]
    np.testing.assert_allclose(
        ulpbench.compute(*selection, inputs=[x, peak]), np.exp(x - peak), 1e-6
    )
    files = ["--input=input0.npy", "--input=input0.npy", "--output=y.npy"]
    assert "needs 2x1" in ulpbench.refuses("run", *selection, *files)
    assert "one kernel" in ulpbench.refuses("run", "--input=input0.npy", "--output=y.npy")


def test_run_starts_an_emulator_only_if_it_may_need_one(ulpbench):
    started = ulpbench.folder / "started"
    spy = ulpbench.folder / "qemu-hexagon"
    spy.write_text(f"#!/bin/sh\n: > {started}\n")
    spy.chmod(0o755)
    environment = os.environ | {"PATH": f"{ulpbench.folder}:{os.environ['PATH']}"}
    call = ["run", "--op=exp", "--values=0"]
    assert "native" in ulpbench(*call, env=environment).stderr
    assert not started.exists()
    assert "sve exp f32 fexpa" in ulpbench(*call, "--variant=fexpa", env=environment).stderr
    assert started.exists()


def test_the_scalar_backend_has_every_default_kernel(release):
    rows = release("list", "--variant=default").results
    scalar = {(r["op"], r["types"]) for r in rows if r["backend"] == "scalar"}
    assert scalar == {(r["op"], r["types"]) for r in rows}


def test_progress_shows_only_on_a_terminal(ulpbench):
    slow = "int usleep(unsigned); usleep(40000);"
    arguments = [
        "verify",
        "--backend",
        ulpbench.compile("slow", backend_source(slow)),
        "--shape=5",
        "--jobs=1",
    ]
    assert ulpbench(*arguments).stderr == ""
    ours, theirs = pty.openpty()
    subprocess.run(
        [ulpbench.program, *arguments], stderr=theirs, stdout=subprocess.DEVNULL, check=True
    )
    os.set_blocking(ours, False)
    assert b"verify [##" in os.read(ours, 4096)


def test_typed_values(ulpbench):
    assert (
        ulpbench("run", "--op=log_softmax", "--values=1e8, 1e8").stdout == "-0.6931472,-0.6931472\n"
    )
    assert ulpbench("run", "--op=softmax", "--values=-inf,0", "--types=f64").stdout == "0,1\n"


def test_typed_values_have_rows_and_take_the_kernels_type(ulpbench):
    assert (
        ulpbench("run", "--backend=scalar", "--op=softmax", "--values=[[1,1],[3,3]]").stdout
        == "0.5,0.5\n" * 2
    )
    assert float(ulpbench("run", "--backend=libm.so.6:exp", "--values=1").stdout) == np.e
    both = ulpbench("verify", "--backend=libm.so.6:exp", "--backend=libm.so.6:expf", "--values=1")
    assert [result["types"] for result in both.results] == ["f64", "f32"]
    halves = "--values=tensor([1.], dtype=torch.float16)"
    assert ulpbench("run", "--backend=scalar", "--op=exp", halves).stdout == "2.71875\n"


def test_types_and_shapes_as_frameworks_print_them(ulpbench):
    selection = ["--backend=scalar", "--op=softmax", "--variant=default", "--shape=(2, 3)"]
    [result] = ulpbench("verify", *selection, "--types=torch.bfloat16:FP32").results
    assert (result["types"], result["shape"]) == ("bf16:f32", "2x3")


def test_numbers_are_decimal(ulpbench):
    eights = ["--threads=08", "--jobs=08", "--timeout=08", "--axis=00", "--shape=08"]
    assert (
        json.loads(ulpbench("verify", *EXP, *eights, "--seed=010", "--json=-").stdout)["seed"] == 10
    )
    assert "to 63" in ulpbench.refuses("bench", "--offset=070")
    assert "to 4096" in ulpbench.refuses("list", "--overread=05000")


def test_version(ulpbench):
    script = ["bash", "-c", f"source '{ROOT}/scripts/common.sh'; echo ulpbench $version"]
    expected = subprocess.check_output(script, text=True)
    assert ulpbench("--version").stdout == ulpbench("gate", "--version").stdout == expected


def test_the_job_of_shards_is_the_work_and_not_its_spelling(ulpbench):
    def job(words):
        call = ["verify", "--backend=scalar", "--variant=default", "--shard=1/4096", "--json=-"]
        return json.loads(ulpbench(*call, *words.split()).stdout)["shard"]["job"]

    ulpbench.save("x.npy", np.float32([1, 2]))
    (ulpbench.folder / "list").write_text("--batch=more")
    (ulpbench.folder / "more").write_text("2x3")
    calls = ["--op=exp --op=rmax --types=f32 --input=x.npy", "--op=rmax --shapes=list"]
    first = [job(words) for words in calls]
    respelt = f"--input {ulpbench.folder}/x.npy --types float32 --op RMAX --op exp --seed 01"
    assert job(f"{respelt} --shard=2/4096 --jobs=1") == first[0]
    assert job("--shape=[2,3] --op=rmax") == first[1]
    ulpbench.save("x.npy", np.float32([1, 3]))
    (ulpbench.folder / "more").write_text("2x4")
    assert len({*first, *map(job, calls), job(f"{calls[1]} --seed=2")}) == 5


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "BOOL"])
def test_a_comparison_is_judged_as_frameworks_save_it(ulpbench, dtype):
    def judge(answer, status):
        if dtype == "BOOL":
            contents = safetensors({"y": (dtype, np.array(answer, "?"))})
            (ulpbench.folder / "y.npy").write_bytes(contents)
        else:
            ulpbench.save("y.npy", np.array(answer, dtype))
        inputs = ["--values=1,2,3,0", "--values=2"]
        return ulpbench("judge", "--op=less", *inputs, "--output=y.npy", status=status)

    judge([1, 0, 0, 1], 0)
    assert judge([1, 1, 0, 1], 1).results[0]["failure"]["element"] == "y[1]"
    if dtype == "f2":
        judge([255, 0, 0, 255], 0)
        judge([255, 0, 0, 1], 1)
        judge([1, 0, 0, 2], 1)
        assert "nan, which is no u8" in judge([1, np.nan, 0, 1], 2).stderr


def test_pick_stays_within_the_budget(ulpbench):
    selection = ["--backend=scalar", "--op=softmax", "--types=f32", "--shape=4x100", "--shape=9x9"]
    picks = ulpbench("pick", *selection, "--max-ulp=1").results
    assert [(r["shape"], r["variant"]) for r in picks] == [
        ("4x100", "accurate"),
        ("9x9", "accurate"),
    ]
    assert all(r["max_ulp"] <= 1 for r in picks)
    assert all(
        r["verdict"] == "fail"
        for r in ulpbench("pick", *selection, "--max-ulp=0.1", status=1).results
    )


def test_pick_takes_the_faster(ulpbench):
    slow = ulpbench.compile("slow", backend_source("for (volatile int i = 0; i < 300000;) i++;"))
    [pick] = ulpbench("pick", "--backend", slow, *EXP, "--shape=100", "--max-ulp=2").results
    assert pick["backend"] == "scalar"
    [pick] = ulpbench("pick", "--backend", slow, *EXP, "--shape=100", "--max-ulp=0.6").results
    assert pick["backend"] == "slow"


@pytest.mark.parametrize(
    ("words", "idle"),
    [
        ("verify --backend=libm.so.6:exp --op=exp --input=x.npy", "--backend libm.so.6:exp"),
        ("bench --backend=libm.so.6:exp --op=exp --input=x.npy", "--backend libm.so.6:exp"),
        ("verify --backend=libm.so.6:exp --op=exp --exhaustive", "--backend libm.so.6:exp"),
        (
            "verify --backend=libm.so.6:powf --op=exp --op=rmax --shape=3",
            "--backend libm.so.6:powf",
        ),
        ("verify --op=exp --op=quantized_softmax --input=x.npy", "--op quantized_softmax"),
    ],
)
def test_what_is_named_is_tried_or_refused(ulpbench, words, idle):
    ulpbench.save("x.npy", np.float32([1, 2]))
    outcome = ulpbench(*words.split(), "--backend=scalar", status=2)
    assert f"no kernel matches {idle} " in outcome.stderr


def test_an_idle_folder_or_gated_backend_is_named(ulpbench):
    (ulpbench.folder / "mine").mkdir()
    ulpbench.compile("mine/exps", backend_source(""))
    rmax = ["--backend=scalar", "--op=rmax", "--types=f32", "--variant=default", "--shape=3"]
    assert "folder mine" in ulpbench("verify", "--backend=mine", *rmax).stderr
    (ulpbench.folder / "mine/scalar.so").symlink_to(ulpbench.program.parent / "backends/scalar.so")
    gate = ulpbench("gate", "mine", "mine", "--backend=exps", *rmax, "--threshold=900").stdout
    assert "exps was not gated" in gate and "scalar was not gated" not in gate


def test_typed_values_reach_a_bare_function_beside_a_backend(ulpbench):
    twice = ["--backend=libm.so.6:exp"] * 2
    results = ulpbench("verify", "--backend=scalar", *twice, "--op=exp", "--values=1").results
    tried = [(result["backend"], result["types"]) for result in results]
    assert ("scalar", "f32") in tried and tried.count(("libm.so.6:exp", "f64")) == 1


def test_a_refusal_among_tensors_of_several_types(ulpbench):
    halves, floats = np.float16([1, 2, 3]), np.float32([1, 2, 3])
    tensors = [("F16", halves), ("F16", halves), *[("F32", floats)] * 3, ("F32", floats[:2])]
    contents = safetensors({f"t{i}": each for i, each in enumerate(tensors)})
    (ulpbench.folder / "x.safetensors").write_bytes(contents)
    call = ["verify", "--backend=libm.so.6:powf", "--input=x.safetensors"]
    assert "do not broadcast" in ulpbench(*call, status=2).stderr


def test_verify_takes_a_max_as_run_does(ulpbench):
    call = ["verify", "--backend=scalar", "--op=raddstoreexpminusmax", "--variant=default"]
    call += ["--types=f32", "--values=[[1,2,3],[4,5,6]]"]
    [result] = ulpbench(*call, "--values=[[4],[7]]").results
    assert result["input"].endswith(" and [[4],[7]]")
    assert [r["shape"] for r in ulpbench(*call, "--values=[[1,2],[3,4]]").results] == ["2x3", "2x2"]


def test_a_long_case_is_replayed_from_a_file(ulpbench, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(ulpbench.folder / "a cache"))
    library = ulpbench.compile("mine", backend_source("if (n == 900) abort();"))
    case = f"op=exp,types=f32,backend={library},variant=default,shape=900,values="
    outcome = ulpbench("replay", case + ":".join(["1.25"] * 900), "--json=first.json", status=1)
    [line] = [each for each in outcome.stdout.splitlines() if "replay: " in each]
    assert len(line) < 400 and line in ulpbench("report", "first.json", status=1).stdout
    saved = shlex.split(line)[-1]
    ulpbench("replay", saved, "--json=again.json", status=1)
    first, again = (
        json.loads((ulpbench.folder / name).read_text())["results"][0]["failure"]
        for name in ("first.json", "again.json")
    )
    assert first == again and first["replay"].count("1.25") == 900
    assert "would overwrite" in ulpbench.refuses("replay", saved, "--json", saved[1:])
    assert "No such file" in ulpbench.refuses("replay", "@nowhere")


@pytest.mark.parametrize("bits", [0xFFC00000, 0x7FFFFFFF])
def test_a_replay_keeps_the_sign_and_payload_of_a_nan(ulpbench, bits):
    fault = f"if (!__builtin_memcmp(x, &(unsigned){{{bits}}}, 4)) y[0] = 0;"
    library = ulpbench.compile("mine", backend_source(fault))
    x = ulpbench.save("x.npy", np.uint32([bits, 0]).view(np.float32))
    [result] = ulpbench("verify", "--backend", library, "--input", x, status=1).results
    assert "values=" in result["failure"]["replay"]
    ulpbench(*shlex.split(result["failure"]["replay"])[1:], status=1)


def test_an_interrupted_pick_says_so(ulpbench):
    source = "#include <signal.h>\n" + backend_source('kill(atoi(getenv("HARNESS")), SIGINT);')
    pick = ["pick", "--backend", ulpbench.compile("mine", source), "--max-ulp=1", "--shape=4"]
    command = ["sh", "-c", 'HARNESS=$$ exec "$@"', "sh", ulpbench.program, *pick]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == -2 and done.stdout.startswith("Incomplete"), done.stderr


def test_a_name_in_a_message_cannot_steer_the_terminal(ulpbench):
    tensors = {"a\x9b2J\x0e\x08\x1bz": ("F8_E5M2", np.uint8([1]))}
    (ulpbench.folder / "x.safetensors").write_bytes(safetensors(tensors))
    message = ulpbench.refuses("run", *EXP, "--input=x.safetensors").strip()
    assert "2J" in message and message.isprintable()
