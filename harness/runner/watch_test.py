"""Each promise of each calling convention is checked, and nothing that it does not promise."""

import platform

import pytest
from testing import ARM_BOARD, RISCV_BOARD

RETURN = {"x86_64": "ret", "aarch64": "ret", "riscv64": "ret", "hexagon": "jumpr r31"}
RESTORE = "did not restore the callee-saved register "

# What a function does before it returns, and the words of its failure. The first is also planted
# in a task and in `prepare`.
DEEDS = {
    "x86_64": [
        ("movq %rax, %mm0", "MMX state"),
        ("fld1", "x87 stack"),
        ("fld1; fincstp", "x87 stack"),
        ("std", "direction flag"),
        ("pop %rax; sub $16, %rsp; push %rax", "stack pointer"),
        ("movq $0, 32(%rsp)", "caller's part of the stack"),
        ("mov %ebx, %ebx", RESTORE + "rbx"),
        ("xchg %r14, %r15", RESTORE + "r15"),
        ("movq %rax, %mm0; emms; fld1; fstp %st; fincstp; std; cld; movq $0, -8(%rsp)", None),
    ],
    "aarch64": [
        ("mov w19, w19", RESTORE + "x19"),
        ("mov x28, #0", RESTORE + "x28"),
        ("mov x29, #0", RESTORE + "x29"),
        ("fmov s8, s8", RESTORE + "d8"),
        ("sub sp, sp, #16", "stack pointer"),
        ("str xzr, [sp, #8]", "caller's part of the stack"),
        ("fmov d8, d8; movi v16.2d, #0; pfalse p4.b; mov x18, #0", None),
    ],
    "riscv64": [
        ("li s0, 0", RESTORE + "s0"),
        ("li s11, 0", RESTORE + "s11"),
        ("fmv.s fs2, fs2", RESTORE + "fs2"),
        ("li gp, 8", RESTORE + "gp"),
        ("li tp, 0", RESTORE + "tp"),
        ("addi sp, sp, -16", "stack pointer"),
        ("sd zero, 8(sp)", "caller's part of the stack"),
        ("fsrmi 3", "floating-point mode changed"),
        ("csrwi vstart, 1", "vstart"),
        ("fsflagsi 31; csrwi vxrm, 1; vmv.v.i v1, 0; vmv.v.i v24, 0; fmv.d.x ft8, zero", None),
    ],
    "hexagon": [
        ("r16 = #0", RESTORE + "r16"),
        ("r26 = #0", RESTORE + "r26"),
        ("r30 = #0", RESTORE + "r30"),
        ("r29 = add(r29, #-8)", "stack pointer"),
        ("memw(r29 + #8) = #0", "caller's part of the stack"),
        ("r28 = #0; r15 = #0", None),
    ],
}
AROUND_CALL = {
    "x86_64": "push %rax; call copy; pop %rax",
    "aarch64": "str x30, [sp, #-16]!; bl copy; ldr x30, [sp], #16",
    "riscv64": "addi sp, sp, -16; sd ra, 8(sp); call copy; ld ra, 8(sp); addi sp, sp, 16",
    "hexagon": "allocframe(#0); call copy; deallocframe",
}
BACKEND = """
#include <ulpbench/backend.h>
#define HIDDEN __attribute__((visibility("hidden")))
HIDDEN const char *copy(const ulpb_call *call) {
  if (call->inputs[0]->data) *(float *)call->outputs[0]->data = *(float *)call->inputs[0]->data;
  return 0;
}
static void plain(const ulpb_call *call) { copy(call); }
HIDDEN void deed0(const ulpb_call *);
static void in_task(const ulpb_call *call) {
  call->parallel_for(call, (ulpb_task *)deed0, (void *)call, 1);
}
static void flush(void *call, size_t index) { copy(call); change_float_mode(); }
static void mode_in_task(const ulpb_call *c) { c->parallel_for(c, flush, (void *)c, 1); }
"""


def assembled(name, text, visibility="hidden"):
    lines = f".text; .balign 16; .globl {name}; .{visibility} {name}; .type {name}, @function"
    lines = f"{lines}; {name}:; {text}".replace("; ", "\\n")
    return f'__asm__("{lines}");\n'


@pytest.mark.parametrize(
    ("architecture", "where"),
    [(platform.machine(), []), *((name, ["--emulate"]) for name in DEEDS)],
)
def test_base_convention(release, freestanding, architecture, where):
    source = '#include "backends/faulty/misconduct.h"\n' + BACKEND
    expected = {"in_task": DEEDS[architecture][0][1], "in_prepare": DEEDS[architecture][0][1]}
    expected["mode_in_task"] = "floating-point mode changed in a task"
    rows = '{"rmax", "f32", "in_task", .run = in_task},'
    rows += '{"rmax", "f32", "mode_in_task", .run = mode_in_task},'
    rows += '{"rmax", "f32", "in_prepare", .run = plain, .prepare = (void *)deed0},'
    for i, (deed, words) in enumerate(DEEDS[architecture]):
        text = f"{AROUND_CALL[architecture]}; {deed}; {RETURN[architecture]}"
        source += f"HIDDEN void deed{i}(const ulpb_call *);" + assembled(f"deed{i}", text)
        rows += f'{{"rmax", "f32", "deed{i}", .run = deed{i}}},'
        expected[f"deed{i}"] = words
    source += f"static const ulpb_kernel rows[] = {{{rows}}}; ULPB_EXPORT(rows);"
    if architecture == "x86_64" and where:  # each failure boots Bochs again
        expected = {name: expected[name] for name in ("deed0", "deed8")}
        where = [*where, "--variant=deed[08]"]
    if architecture == "riscv64":  # and QEMU, for each kind of vectors
        where = [f"--launcher={RISCV_BOARD},v=true"]
    if architecture == "aarch64" and where:
        where = [f"--launcher={ARM_BOARD}"]
    selection = ["--backend", freestanding(architecture, source), "--values=1", *where]
    assert_verdicts(release("verify", *selection, status=1).results, "variant", expected)


def assert_verdicts(results, key, expected):
    assert {result[key].split(":")[-1] for result in results} == expected.keys()
    for result in results:
        words = expected[result[key].split(":")[-1]]
        assert result["verdict"] == ("fail" if words else "pass"), result
        assert (words or "") in result.get("reason", "")


ONES = "fmov v0.4s, #1.0"
SCALABLE_ONES = "fmov z0.s, #1.0"
# Each computes exp(0).
VECTOR_FUNCTIONS = {
    "_ZGVnN4v_expf": (f"{ONES}; movi v16.2d, #0", RESTORE + "v16"),
    "_ZGVnN4v_expf32": (f"{ONES}; fmov d8, d8", RESTORE + "v8"),
    "_ZGVnM4v_expf": (f"{ONES}; mov v23.s[3], wzr", RESTORE + "v23"),
    "_ZGVnN2v_expf": (f"{ONES}; movi v24.2d, #0; movi v7.2d, #0; pfalse p4.b", None),
    "Sleef_expf4_u10": (f"{ONES}; movi v16.2d, #0; fmov d8, d8", None),
    "Sleef_expf4_u10advsimd": (
        f".variant_pcs Sleef_expf4_u10advsimd; {ONES}; movi v16.2d, #0",
        RESTORE + "v16",
    ),
    "_ZGVsMxv_expf": (f"{SCALABLE_ONES}; mov z16.s, #0", RESTORE + "z16"),
    "_ZGVsMxv_expf32": (f"{SCALABLE_ONES}; ptrue p4.b", RESTORE + "p4"),
    "Sleef_expfx_u10sve": (f"{SCALABLE_ONES}; pfalse p15.b", RESTORE + "p15"),
    "Sleef_expfx_u10svenofma": (f"{SCALABLE_ONES}; mov z24.s, #0; pfalse p3.b", None),
}


def test_vector_conventions_of_aarch64(release, freestanding):
    functions = {
        **VECTOR_FUNCTIONS,
        "_ZGVsMxv_my_expf": (f"{SCALABLE_ONES}; mov v9.16b, v9.16b", 0),
    }
    source = "".join(
        assembled(name, f"{text}; ret", "globl") for name, (text, _) in functions.items()
    )
    library = freestanding("aarch64", source)
    selection = [f"--backend={library}:{name}" for name in VECTOR_FUNCTIONS]
    launcher = f"--launcher={ARM_BOARD}"
    results = release("verify", *selection, launcher, "--values=0", status=1).results
    assert_verdicts(results, "backend", {name: deed[1] for name, deed in VECTOR_FUNCTIONS.items()})

    # Only the part of z9 above v9 is lost, and at 128 bits there is none.
    upper = [f"--backend={library}:_ZGVsMxv_my_expf", "--emulate", "--values=0"]
    results = release("verify", *upper, status=1).results
    assert {r["vector_bits"] for r in results if r["verdict"] == "fail"} == {256, 512, 2048}


RVV_ONES = "vsetvli t0, zero, e32, m2, ta, ma; li t0, 0x3f800000; vmv.v.x v8, t0"


def test_vector_convention_of_riscv_is_held_where_a_symbol_is_marked(release, freestanding):
    functions = {
        "marked_low": ("vmv.v.i v2, 0", RESTORE + "v3"),
        "marked_one_lane": ("vmv.s.x v31, zero", RESTORE + "v31"),
        "marked_right": ("vmv.v.i v16, 0; vmv.v.i v22, 0; vmclr.m v0; csrwi vxrm, 0", None),
        "plain": ("vmv.v.i v2, 0; vmv.v.i v24, 0", None),
    }
    source = ""
    for name, (text, _) in functions.items():
        mark = f".variant_cc {name}; " if name.startswith("marked") else ""
        source += assembled(name, f"{mark}{RVV_ONES}; {text}; ret", "globl")
    expected = {name: words for name, (_, words) in functions.items()}
    selection = ["--op=exp", "--signature=scalable_m2", f"--launcher={RISCV_BOARD},v=true"]
    library = f"--backend={freestanding('riscv64', source)}:*"
    results = release("verify", library, *selection, "--values=0", status=1).results
    assert_verdicts(results, "variant", expected)
    unmarked = [word.replace("=scalable", "=unmarked_scalable") for word in selection]
    results = release("verify", library, *unmarked, "--values=0").results
    assert_verdicts(results, "variant", dict.fromkeys(functions))

    text = "".join(line.split('"')[1] + "\n" for line in source.splitlines()).replace("\\n", "\n")
    (release.folder / "exp.s").write_text(text)
    assembly = ["--backend=exp.s:*", "--isa=rvv"]
    results = release("verify", *assembly, *selection, "--values=0", status=1).results
    assert_verdicts(results, "variant", expected)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="of x86-64")
@pytest.mark.parametrize("shape", ["3", "1000"])
def test_x87_state_of_a_function_of_values(release, shape):
    source = """#include <math.h>
        float my_exp(float x) { x = expf(x); __asm__ volatile("pxor %mm0, %mm0"); return x; }"""
    function = [f"--backend={release.compile('mmx', source)}:my_exp", "--signature=scalar"]
    [result] = release("verify", *function, f"--shape={shape}", status=1).results
    assert result["failure"]["kind"] == "registers" and "MMX" in result["reason"]
