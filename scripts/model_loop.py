#!/usr/bin/python3
"""Model a kernel's hottest loop with llvm-mca. The figures are modelled, not measured.

Example: scripts/model_loop.py out/release/backends/sve.so softmax_f32_rows_sum_near neoverse-v2
"""

import argparse
import re
import subprocess
from dataclasses import dataclass


@dataclass
class Syntax:
    """Patterns for the start of an architecture's instructions, as llvm-objdump writes them."""

    triple: str
    jump: str
    branch: str
    multiply_add: str
    store: str  # of a vector, and not to the stack where that can be told


SYNTAXES = {
    "elf64-x86-64": Syntax(
        triple="x86_64",
        jump="jmp",
        branch="j[a-z]+",
        multiply_add="v?fn?madd",
        store=r"vmov\w+\s+%[yz]mm\d+, \S*\(%r(?![sb]p)",
    ),
    "elf64-littleaarch64": Syntax(
        triple="aarch64",
        jump="b",
        branch=r"b\.\w+|[ct]bn?z",
        multiply_add="f(n?madd|mla|mad)",
        store=r"st\d",
    ),
    "elf64-littleriscv": Syntax(
        triple="riscv64",
        jump="j",
        branch="b(eq|ne|lt|le|gt|ge)[uz]?",
        multiply_add="vfn?m(acc|add)",
        store=r"vse\d",
    ),
}
TARGET = re.compile(r"0x([0-9a-f]+) <.*")
VECTOR_TYPE = re.compile(r"vseti?vli\s.* (e\d+), (mf?\d)")
ITERATIONS = 200


def disassemble(library: str, function: str) -> tuple[Syntax, dict[int, str]]:
    command = [
        "llvm-objdump-19",
        "--no-show-raw-insn",
        f"--disassemble-symbols={function}",
        library,
    ]
    text = subprocess.check_output(command, text=True)
    lines = re.findall(r"^ +([0-9a-f]+):\s+(.*)$", text, re.MULTILINE)
    syntax = next(syntax for name, syntax in SYNTAXES.items() if name in text)
    return syntax, {int(address, 16): instruction for address, instruction in lines}


def destination(syntax: Syntax, instruction: str) -> int | None:
    target = TARGET.search(instruction)
    is_branch = re.match(rf"({syntax.jump}|{syntax.branch})\s", instruction)
    return int(target[1], 16) if target and is_branch else None


def loop_from(start: int, syntax: Syntax, code: dict[int, str]) -> list[str]:
    """The path from `start` back to itself that takes no other conditional branch, if there is one
    and it holds no inner loop."""
    addresses = list(code)
    path: dict[int, str] = {}
    index = addresses.index(start)
    while index < len(addresses) and addresses[index] not in path:
        instruction = code[addresses[index]]
        to = destination(syntax, instruction)
        label = "" if to is None else "top"
        path[addresses[index]] = re.sub(rf"{TARGET.pattern}|\s#\s.*", label, instruction)
        index += 1
        if to in path:
            return list(path.values()) if to == start else []
        if to is not None and instruction.split()[0] == syntax.jump:
            index = addresses.index(to) if to in code else len(code)
    return list(path.values()) if index < len(addresses) and addresses[index] == start else []


def hottest_loop(syntax: Syntax, code: dict[int, str]) -> tuple[int, list[str]]:
    """The address and the body of the inner loop with the most multiply-adds, then stores."""
    targets = {destination(syntax, instruction) for instruction in code.values()}
    loops = [(start, loop_from(start, syntax, code)) for start in code if start in targets]

    def rank(found: tuple[int, list[str]]) -> tuple[bool, int, int, int]:
        loop = found[1]
        multiply_adds = sum(bool(re.match(syntax.multiply_add, line)) for line in loop)
        stores = sum(bool(re.match(syntax.store, line)) for line in loop)
        return bool(loop), multiply_adds, stores, -len(loop)

    return max(loops, key=rank, default=(0, []))


def vector_type_after(instructions: list[str]) -> list[str]:
    """llvm-mca follows a vsetvli, but must be told the type before a loop's first one."""
    types = [found for found in map(VECTOR_TYPE.match, instructions) if found]
    if not types:
        return []
    width, grouping = types[-1].groups()
    return [f"# LLVM-MCA-RISCV-SEW {width.upper()}", f"# LLVM-MCA-RISCV-LMUL {grouping.upper()}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("function")
    parser.add_argument("cpus", nargs="+")
    arguments = parser.parse_args()
    syntax, code = disassemble(arguments.library, arguments.function)
    start, loop = hottest_loop(syntax, code)
    if not loop:
        parser.error(f"{arguments.library} has no function {arguments.function} with a loop")
    before = [instruction for address, instruction in code.items() if address < start]
    source = "\n".join([*vector_type_after(before + loop), "top:", *loop])
    for cpu in arguments.cpus:
        options = [f"-mtriple={syntax.triple}", f"-mcpu={cpu}", f"-iterations={ITERATIONS}"]
        report = subprocess.check_output(["llvm-mca-19", *options], input=source, text=True)
        cycles = int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / ITERATIONS
        print(f"{cpu}: {len(loop)} instructions, {cycles:.1f} modelled cycles per iteration")


if __name__ == "__main__":
    main()
