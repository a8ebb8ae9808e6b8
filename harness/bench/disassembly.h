// Turns machine code into text with LLVM, since what QEMU can disassemble depends on its build.
#pragma once

#include "harness/targets/profile.h"

#define DISASSEMBLER "llvm-mc-19"

// Returns a line for each profiled_instruction: its assembly, or its bytes if LLVM does not know
// it. If LLVM cannot be run, they are all bytes, and the error is set too.
GStrv disassemble(const architecture *arch, const GPtrArray *instructions, GError **error);
