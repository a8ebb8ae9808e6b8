"""Counts under QEMU, against numbers that follow from the code."""

import os
import shutil
import subprocess

import pytest
from testing import ROOT

SOFTMAX = ["--op=softmax", "--types=f32", "--variant=default", "--emulate"]
COMPILERS = {
    "aarch64": ["aarch64-linux-gnu-gcc"],
    "riscv64": ["riscv64-linux-gnu-gcc", "-march=rv64gcv"],
    "hexagon": ["clang-19", "--target=hexagon-unknown-linux-musl", "-fuse-ld=lld", "-nostdlib"],
}
# 7 rounds of a loop of N + 2 instructions, which holds 5 rounds of another of 3.
NESTS = {
    "aarch64": """mov x9, 7; 1: mov x10, 5; 2: nop; sub x10, x10, 1; cbnz x10, 2b;
        .rept {n} - 1; nop; .endr; sub x9, x9, 1; cbnz x9, 1b""",
    # The inner loop is translated for two kinds of vector.
    "riscv64": """li t0, 7; 1: li t1, 5; 2: vsetvli t2, x0, e8, m1, ta, ma; addi t1, t1, -1;
        bnez t1, 2b; vsetvli t2, x0, e32, m2, ta, ma; .rept {n} - 2; nop; .endr; addi t0, t0, -1;
        bnez t0, 1b""",
    "hexagon": """loop1(1f, #7)|1: loop0(2f, #5)|2: {{r6 = #1; r7 = #2}}|r6 = ##1234567|
        {{nop}}:endloop0|.rept {n}|{{nop}}|.endr|{{nop}}:endloop1""",
}
CLOBBERS = {"aarch64": "x9 x10", "riscv64": "t0 t1 t2", "hexagon": "r6 r7 lc0 lc1 sa0 sa1"}


def counted(ulpbench, bodies, *options, helpers="", architecture="aarch64", status=0, **more):
    """Counts a kernel for each body, which ends as the maximum of one value."""
    source = f"#define _GNU_SOURCE\n#include <ulpbench/backend.h>\n{helpers}\n"
    for name, body in bodies.items():
        source += f"""static void run_{name}(const ulpb_call *c) {{
            float x = *(float *)c->inputs[0]->data; {body}; *(float *)c->outputs[0]->data = x; }}"""
    rows = "".join(f'{{"rmax", "f32", "{name}", .run = run_{name}}},' for name in bodies)
    source += f"static const ulpb_kernel rows[] = {{{rows}}}; ULPB_EXPORT(rows);"
    library = ulpbench.folder / "counted.so"
    flags = ["-O2", "-shared", "-fPIC", f"-I{ROOT}/backends/include", "-xc", "-", "-o", library]
    subprocess.run([*COMPILERS[architecture], *flags], input=source, text=True, check=True)
    selection = ["--backend", library, "--emulate", "--shape=1"]
    return ulpbench("bench", *selection, *options, status=status, **more)


def assembly(architecture, text):
    clobbers = ", ".join(f'"{name}"' for name in CLOBBERS[architecture].split())
    return f'__asm__ volatile("{text}" ::: "memory", {clobbers})'


def nest(architecture, n):
    text = NESTS[architecture].format(n=n)
    return assembly(architecture, text.replace("\n", " ").replace("|", "\\n"))


def loop_counts(result):
    return [line["count"] for line in result["hottest_loop"]]


@pytest.mark.parametrize("architecture", COMPILERS)
def test_counts_and_loops_are_exact(ulpbench, architecture):
    """The longest loop is more than one block of QEMU's."""
    bodies = {"none": assembly(architecture, "nop")}
    bodies |= {"inner": nest(architecture, 3), "outer": nest(architecture, 600)}
    outcome = counted(ulpbench, bodies, "--verbose", architecture=architecture)
    none, inner, outer = outcome.results
    assert none["count"] < 25 and "the counted call ran no loop" in none["notes"]
    assert outer["count"] - inner["count"] == 7 * 597
    assert inner["count"] - none["count"] == 7 * (5 + 5 * 3)
    assert loop_counts(inner) == [35] * 3
    assert loop_counts(outer) == [7] * 602
    assert [line.get("after_gap") for line in outer["hottest_loop"][:3]] == [None, True, None]
    expected = {"aarch64": "cbnz x10", "riscv64": "vsetvli t2", "hexagon": "} :endloop0"}
    assert expected[architecture] in outcome.stdout


def test_single_steps_agree(release):
    """With a block for each instruction, QEMU's log needs no arithmetic."""
    backends = [f"--backend={name}" for name in ("neon", "sve", "rvv", "hvx")]
    selection = [*backends, *SOFTMAX, "--shape=3x700", "--verbose"]
    steps = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1", "QEMU_DFILTER": "0..1"}
    blocks = release("bench", *selection)
    stepped = release("bench", *selection, env=os.environ | steps)
    for first, second in zip(blocks.results, stepped.results, strict=True):
        assert first["count"] == second["count"] and first["hottest_loop"] == second["hottest_loop"]
        assert "ns_per_element" not in first and "gb_per_second" not in first
        assert not any(".byte" in line["instruction"] for line in first["hottest_loop"])
    assert [r["count_unit"] for r in blocks.results] == ["instructions"] * 3 + ["packets"]
    assert blocks.stdout.count("Hottest loop of") == 4
    assert max(map(len, blocks.stdout.splitlines())) <= 100


def test_a_block_that_a_fault_cuts_short(ulpbench):
    """The handler passes over the load, and the no-ops after it."""
    helpers = """#include <signal.h>
        #include <ucontext.h>
        static long skipped;
        static void skip(int n, siginfo_t *i, void *context) {
          ((ucontext_t *)context)->uc_mcontext.pc += skipped;
        }
        static const struct sigaction SKIP = {.sa_sigaction = skip, .sa_flags = SA_SIGINFO};
        #define FAULT(nops) struct sigaction old; skipped = 4 + 4 * nops; \\
          sigaction(SIGSEGV, &SKIP, &old); \\
          __asm__ volatile("ldr xzr, [%0]; .rept " #nops "; nop; .endr" :: "r"(8L) : "memory"); \\
          sigaction(SIGSEGV, &old, 0)"""
    few, many = counted(
        ulpbench, {"few": "FAULT(30)", "many": "FAULT(90)"}, helpers=helpers
    ).results
    assert few["count"] == many["count"]


def test_code_that_is_rewritten(ulpbench):
    """A return moves along a row of no-ops, so each call is translated anew, at one address."""
    helpers = """#include <sys/mman.h>
        __attribute__((noipa)) static void calls(int first) {
          static unsigned *code;
          if (!code) code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          for (int length = first; length < first + 10; length++) {
            for (int i = 0; i < 64; i++) code[i] = 0xd503201f;
            code[length] = 0xd65f03c0;
            __builtin___clear_cache((char *)code, (char *)(code + 64));
            ((void (*)(void))code)();
          }
        }"""
    few, many = counted(ulpbench, {"few": "calls(1)", "many": "calls(41)"}, helpers=helpers).results
    assert many["count"] - few["count"] == 10 * 40


def test_work_on_threads_is_counted(ulpbench):
    work = nest("aarch64", 600)
    helpers = f"""#include <pthread.h>
        static void *work(void *unused) {{ {work}; return 0; }}
        static void task(void *unused, size_t i) {{ work(0); }}"""
    bodies = {
        "two": "c->parallel_for(c, task, 0, 2)",
        "five": "c->parallel_for(c, task, 0, 5)",
        "own": "pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0)",
    }
    two, five, own = counted(ulpbench, bodies, "--threads=2", "--verbose", helpers=helpers).results
    assert (loop_counts(two), loop_counts(five)) == ([14] * 602, [35] * 602)
    assert loop_counts(own) == [7] * 602 and own["count"] > 7 * 602
    assert "own threads" in str(own["notes"]) and "own threads" not in str(two.get("notes"))


def test_what_is_done_once_is_not_counted(release):
    once = f"static int done; if (!done++) {nest('aarch64', 600)}"
    [result] = counted(release, {"once": once}).results
    assert result["count"] < 30


def test_a_wrong_counted_call_gets_no_count(release):
    """It is wrong only under the QEMU that logs, and there only after its first call."""
    helpers = "#include <unistd.h>"
    body = 'static int calls; if (access("logged", F_OK) == 0 && calls++) x += 1'
    wrapper = release.folder / "qemu-aarch64"
    notes_log = 'case "$*" in *nochain*) touch logged;; esac'
    wrapper.write_text(f'#!/bin/sh\n{notes_log}\nexec {shutil.which(wrapper.name)} "$@"\n')
    wrapper.chmod(0o755)
    environment = os.environ | {"PATH": f"{release.folder}:{os.environ['PATH']}"}
    [result] = counted(release, {"k": body}, helpers=helpers, status=1, env=environment).results
    assert "when timed" in result["reason"] and "count" not in result


def test_a_users_source_with_calls(release):
    (release.folder / "k.c").write_text(
        """#include <math.h>
        #include <stddef.h>
        void my_exp(const float *x, float *y, size_t n) {
          for (size_t i = 0; i < n / 2; i++) y[i] = expf(x[i]), y[n - 1 - i] = expf(x[n - 1 - i]);
        }"""
    )
    selection = ["--backend=k.c:my_exp", "--isa=neon", "--emulate", "--shape=500", "--verbose"]
    [result] = release("bench", *selection).results
    mnemonics = [line["instruction"].split()[0] for line in result["hottest_loop"]]
    assert (mnemonics.count("bl"), mnemonics.count("ret")) == (2, 1)
    assert set(loop_counts(result)) == {250, 500}
    assert sum(loop_counts(result)) > 0.95 * result["count"]
    (release.folder / "outcome.json").rename(release.folder / "kept.json")
    assert "Hottest loop of" in release("report", "kept.json", "--verbose").stdout


def test_without_a_disassembler(ulpbench):
    (ulpbench.folder / "qemu-hexagon").symlink_to(shutil.which("qemu-hexagon"))
    environment = os.environ | {"PATH": str(ulpbench.folder)}
    selection = ["--backend=hvx", *SOFTMAX, "--shape=2x900", "--verbose"]
    [result] = ulpbench("bench", *selection, env=environment).results
    assert all(line["instruction"].startswith(".byte 0x") for line in result["hottest_loop"])
    assert "install Debian's llvm-19" in str(result["notes"])
