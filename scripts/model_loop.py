#!/usr/bin/python3
"""Model a kernel's hottest loop with llvm-mca. The figures are modelled, not measured.

Example: scripts/model_loop.py out/release/backends/sve.so softmax_f32_rows_sum_near neoverse-v2
"""

import argparse
import re
import subprocess

TRIPLES = {"elf64-x86-64": "x86_64", "elf64-littleaarch64": "aarch64"}
BRANCH = re.compile(r"(j[a-z]+|b|b\.\w+|[ct]bn?z)\s.*?0x([0-9a-f]+) <")
MULTIPLY_ADD = re.compile(r"v?f(n?madd|mla|mad)")
STORE = re.compile(r"st\d|vmov\w+\s+%[yz]mm\d+, \S*\(%r(?![sb]p)")


def disassemble(library: str, function: str) -> tuple[str, dict[int, str]]:
    command = [
        "llvm-objdump-19",
        "--no-show-raw-insn",
        f"--disassemble-symbols={function}",
        library,
    ]
    text = subprocess.check_output(command, text=True)
    lines = re.findall(r"^ +([0-9a-f]+):\s+(.*)$", text, re.MULTILINE)
    triple = next(triple for name, triple in TRIPLES.items() if name in text)
    return triple, {int(address, 16): instruction for address, instruction in lines}


def loop_from(start: int, code: dict[int, str]) -> list[str]:
    """The path from `start` back to itself that takes no other conditional branch, if any."""
    addresses = list(code)
    path: list[str] = []
    index = addresses.index(start)
    while index < len(addresses) and len(path) < 400:
        instruction = code[addresses[index]]
        branch = BRANCH.match(instruction)
        path.append(re.sub(r"0x[0-9a-f]+ <.*|\s#\s.*", "top" if branch else "", instruction))
        index += 1
        if branch and int(branch[2], 16) == start:
            return path
        if branch and branch[1] in ("b", "jmp"):
            index = addresses.index(int(branch[2], 16)) if int(branch[2], 16) in code else len(code)
        if index < len(addresses) and addresses[index] == start:
            return path
    return []


def hottest_loop(code: dict[int, str]) -> list[str]:
    """Of the short loops with the most multiply-adds, the one that stores most."""
    targets = {int(branch[2], 16) for branch in map(BRANCH.match, code.values()) if branch}
    loops = [loop_from(start, code) for start in targets if start in code]

    def rank(loop: list[str]) -> tuple[int, int, int]:
        multiply_adds = sum(bool(MULTIPLY_ADD.match(line)) for line in loop)
        return multiply_adds, sum(bool(STORE.match(line)) for line in loop), -len(loop)

    return max((loop for loop in loops if len(loop) < 125), key=rank, default=[])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("function")
    parser.add_argument("cpus", nargs="+")
    arguments = parser.parse_args()
    triple, code = disassemble(arguments.library, arguments.function)
    loop = hottest_loop(code)
    if not loop:
        parser.error(f"{arguments.library} has no function {arguments.function} with a short loop")
    for cpu in arguments.cpus:
        command = ["llvm-mca-19", f"-mtriple={triple}", f"-mcpu={cpu}", "-iterations=200"]
        report = subprocess.check_output(command, input="\n".join(["top:", *loop]), text=True)
        cycles = int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / 200
        print(f"{cpu}: {len(loop)} instructions, {cycles:.1f} modelled cycles per iteration")


if __name__ == "__main__":
    main()
