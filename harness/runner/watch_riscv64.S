// See cpu.h. The mode is frm. The psABI lets a function change vxrm, and gives it no value on entry.
#include "harness/runner/watch.h"

        .text
        .option arch, +v
        .option norelax // which could reach variables through gp
        .globl cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watch_call
        .hidden cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watch_call

cpu_float_mode:
        frrm    a0
        ret

cpu_set_float_mode:
        fsrm    a0
        ret

// The frame: four guard words that the callee must not write, and the saved registers.
        .set    SAVED_S, 32
        .set    SAVED_FS, 128
        .set    SAVED_GP, 224
        .set    SAVED_TP, 232
        .set    CHECKS, 240
        .set    SAVED_RA, 248
        .set    FRAME, 256
// During the call, sN holds sp - (MARK + N), and fsN holds MARK + N, which is no boxed float.
        .set    MARK, 0x700

#define S_REGISTERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
#define V_REGISTERS 1, 2, 3, 4, 5, 6, 7, 24, 25, 26, 27, 28, 29, 30, 31

.macro  blame_unless_equal a, b, name
        beq     \a, \b, 9f
        .pushsection .rodata
        PROMISE_NAME \name
8:
        .popsection
        ld      t3, 8b - 8
        sd      t3, cpu_clobbered, t4
9:
.endm

// Lane i counts up from the mark.
.macro  mark_v  register, n
        li      t0, (MARK + \n) * 0x0001000100010001
        vid.v   \register
        vadd.vx \register, \register, t0
.endm

cpu_watch_call:
        mv      t5, a2
        li      t6, 0
        j       watch

cpu_watch:
        ld      t5, cpu_watched
        lw      t6, cpu_watch_checks
watch:
        addi    sp, sp, -FRAME
        sd      gp, SAVED_GP(sp)
        sd      tp, SAVED_TP(sp)
        sd      t6, CHECKS(sp)
        sd      ra, SAVED_RA(sp)
        li      t0, -MARK
        .irp    n, 0, 1, 2, 3
        sd      t0, 8 * \n(sp)
        .endr
        .irp    n, S_REGISTERS
        sd      s\n, SAVED_S + 8 * \n(sp)
        addi    s\n, sp, -(MARK + \n)
        fsd     fs\n, SAVED_FS + 8 * \n(sp)
        li      t0, MARK + \n
        fmv.d.x fs\n, t0
        .endr

        lbu     t0, cpu_has_vectors
        beqz    t0, 3f
        li      t1, WATCH_POISON
        vsetvli t0, zero, e64, m8, ta, ma
        vmv.v.x v0, t1
        vmv.v.x v24, t1
        andi    t0, t6, WATCH_SCALABLE
        bnez    t0, 1f
        vmv.v.x v8, t1
        vmv.v.x v16, t1
1:      andi    t0, t6, WATCH_MARKED
        beqz    t0, 2f
        vsetvli t0, zero, e64, m1, ta, ma
        .irp    n, V_REGISTERS
        mark_v  v\n, \n
        .endr
        // A type and a length that no kernel wants. Not vill: Clang 19 moves whole registers without
        // setting a type first, which is then illegal.
2:      vsetivli zero, 1, e64, m1, ta, ma
        csrwi   vxrm, 2 // truncation; a process starts with 0, to nearest
        csrwi   vxsat, 1
3:      jalr    t5

        // The stack pointer is checked against, and restored from, two registers whose marks still
        // differ by 1. If they do not, it is trusted, and they are blamed below.
        addi    t0, s11, 1
        bne     t0, s10, 1f
        addi    t0, s10, MARK + 10
        blame_unless_equal sp, t0, sp
        mv      sp, t0
1:      li      t1, -MARK
        .irp    n, 0, 1, 2, 3
        ld      t0, 8 * \n(sp)
        blame_unless_equal t0, t1, stack
        .endr
        ld      t0, SAVED_GP(sp)
        blame_unless_equal gp, t0, gp
        mv      gp, t0
        ld      t0, SAVED_TP(sp)
        blame_unless_equal tp, t0, tp
        mv      tp, t0
        .irp    n, S_REGISTERS
        addi    t0, s\n, MARK + \n
        blame_unless_equal sp, t0, s\n
        ld      s\n, SAVED_S + 8 * \n(sp)
        fmv.x.d t0, fs\n
        li      t1, MARK + \n
        blame_unless_equal t0, t1, fs\n
        fld     fs\n, SAVED_FS + 8 * \n(sp)
        .endr

        lbu     t0, cpu_has_vectors
        beqz    t0, 2f
        csrrw   t0, vstart, zero
        blame_unless_equal t0, zero, vstart
        ld      t0, CHECKS(sp)
        andi    t0, t0, WATCH_MARKED
        beqz    t0, 2f
        vsetvli t0, zero, e64, m1, ta, ma
        .irp    n, V_REGISTERS
        mark_v  v16, \n // a result lies in v8 to v15
        vmsne.vv v0, v16, v\n
        vcpop.m t0, v0
        blame_unless_equal t0, zero, v\n
        .endr
2:      ld      ra, SAVED_RA(sp)
        addi    sp, sp, FRAME
        ret

        WATCH_VARIABLES
