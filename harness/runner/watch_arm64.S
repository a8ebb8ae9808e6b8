// See cpu.h. The mode is FPCR.
        .text
        .globl cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watched, cpu_clobbered
        .hidden cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watched, cpu_clobbered

cpu_float_mode:
        mrs     x0, fpcr
        ret

cpu_set_float_mode:
        mov     w0, w0
        msr     fpcr, x0
        ret

// Bits 0 to 10 of cpu_clobbered are x19 to x29, and the next eight are d8 to d15. Those are saved
// whole, as the vector calling convention wants.
cpu_watch:
        adrp    x9, saved
        add     x9, x9, :lo12:saved
        str     x30, [x9, #88]
        .irp    n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
        str     x\n, [x9, #8 * (\n - 19)]
        mov     x\n, #-(0xa00 + \n)
        .endr
        .irp    n, 8, 9, 10, 11, 12, 13, 14, 15
        str     q\n, [x9, #96 + 16 * (\n - 8)]
        mov     x10, #-(0xa00 + \n)
        fmov    d\n, x10
        .endr
        ldr     x10, [x9, #224]
        blr     x10
        adrp    x9, saved
        add     x9, x9, :lo12:saved
        ldr     w11, [x9, #232]
        .irp    n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
        cmn     x\n, #0xa00 + \n
        cset    w10, ne
        orr     w11, w11, w10, lsl #\n - 19
        ldr     x\n, [x9, #8 * (\n - 19)]
        .endr
        .irp    n, 8, 9, 10, 11, 12, 13, 14, 15
        fmov    x10, d\n
        cmn     x10, #0xa00 + \n
        cset    w10, ne
        orr     w11, w11, w10, lsl #\n + 3
        ldr     q\n, [x9, #96 + 16 * (\n - 8)]
        .endr
        str     w11, [x9, #232]
        ldr     x30, [x9, #88]
        ret

// See bare_function.c.
        .arch_extension sve
        .globl cpu_scalable_bytes, cpu_call_scalable
        .hidden cpu_scalable_bytes, cpu_call_scalable

cpu_scalable_bytes:
        cntb    x0
        ret

cpu_call_scalable:
        stp     x2, x30, [sp, #-16]!
        ptrue   p0.b
        ldr     z0, [x0]
        ldr     z1, [x1]
        blr     x3
        ldp     x2, x30, [sp], #16
        str     z0, [x2]
        ret

        .bss
        .balign 16
saved:  .skip   224
cpu_watched:
        .skip   8
cpu_clobbered:
        .skip   4

        .section .note.GNU-stack, "", @progbits
