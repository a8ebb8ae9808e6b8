"""The search for RISC-V's vector code follows each kind of branch, as the assembler encodes it."""

import random

# With the farthest that each reaches, in bytes.
BRANCHES = {"c.j": 2000, "c.beqz a0,": 240, "c.bnez a1,": 240, "blt a0, a1,": 4000, "jal": 70000}
VECTOR_CODE = ["vadd.vv v1, v2, v3", "vle8.v v1, (a0)", "vse64.v v1, (a0)", "csrr a0, vlenb"]
OTHER_CODE = ["flw ft0, 4(sp)", "fsd ft0, 8(a0)", "frrm a0", "c.addi a0, 1"]


def test_a_function_is_scalable_if_a_branch_leads_to_vector_code(ulpbench):
    """What a wrong distance would reach gives the other answer."""
    draw = random.Random(1)
    text, expected = "", {}
    for number in range(60):
        name, is_scalable = f"case{number}", number % 2 == 0
        branch, reach = list(BRANCHES.items())[number % 5]
        target = f"1: {draw.choice(VECTOR_CODE if is_scalable else OTHER_CODE)}; ret;"
        filler = "0x8082" if is_scalable else "0x0057"  # ret; or vector code, at either alignment
        gap = f".fill {draw.randrange(reach // 2)}, 2, {filler};"
        entry = f".globl {name}; {name}: {branch}"
        forward = number % 4 < 2
        text += (
            f"{entry} 1f; ret; {gap} {target}" if forward else f"{target} {gap} {entry} 1b; ret;"
        )
        text += "\n"
        expected[name] = is_scalable
    (ulpbench.folder / "f.s").write_text(".option norelax\n" + text)
    selection = ["--backend=f.s:*", "--isa=rvv", "--op=exp", "--signature=scalar"]
    results = ulpbench("list", *selection).results
    assert {r["variant"]: "vector_bits" in r for r in results} == expected
