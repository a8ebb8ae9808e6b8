// What watch_*.S share with each other, and with cpu.h.
#pragma once

// Checks beyond an architecture's usual ones.
#define WATCH_SLOW 1     // x86-64: the direction flag and the x87 tags, which are slow to read
#define WATCH_VECTOR 2   // AArch64's vector convention
#define WATCH_SCALABLE 4 // the arguments are scalable vectors; on AArch64, the SVE convention
#define WATCH_MARKED 8   // the symbol is marked for a variant; on RISC-V, the vector convention

// What RISC-V's vector registers hold on entry. As floats of 16 or 32 bits, half are NaN, which
// spoils a product with 0, and half are huge, which spoils a maximum that drops NaN.
#define WATCH_POISON 0x7fff7fff7b7b7b7b

#ifdef __ASSEMBLER__
// clang-format off
.macro  PROMISE_NAME name
        .balign 8
        .asciz  "\name"
        .balign 8, 0
.endm

.macro  WATCH_VARIABLES
        .bss
        .irp    name, cpu_watched, cpu_watch_checks, cpu_clobbered
        .globl  \name
        .hidden \name
        .balign 8
\name:  .skip   8
        .endr
        .section .note.GNU-stack, "", @progbits
.endm
// clang-format on
#endif
