// Calls functions of vectors, for bare_function.c.
#include "harness/runner/watch.h"

        .text
        .option arch, +v
        .globl cpu_scalable_bytes, cpu_call_scalable
        .hidden cpu_scalable_bytes, cpu_call_scalable

cpu_scalable_bytes:
        csrr    a0, vlenb
        ret

// The arguments are the groups of a6 registers from v8 on, and the result is the first of them. The
// lanes that count go in a0, for a function that takes a vector length.
.macro  call_with_groups size, second
        li      t0, \size
        bne     a6, t0, 1f
        vl\size\()re8.v v8, (a0)
        vl\size\()re8.v \second, (a1)
        mv      a0, a4
        jalr    a3
        ld      a2, 0(sp)
        vs\size\()r.v v8, (a2)
        j       2f
1:
.endm

cpu_call_scalable:
        addi    sp, sp, -16
        sd      a2, 0(sp)
        sd      ra, 8(sp)
        lla     t0, cpu_watch // which leaves these registers to us
        bne     a3, t0, 1f
        li      t1, WATCH_POISON
        vsetvli t0, zero, e64, m8, ta, ma
        vmv.v.x v8, t1
        vmv.v.x v16, t1
1:      call_with_groups 1, v9
        call_with_groups 2, v10
        call_with_groups 4, v12
        call_with_groups 8, v16
2:      ld      ra, 8(sp)
        addi    sp, sp, 16
        ret

        .section .note.GNU-stack, "", @progbits
