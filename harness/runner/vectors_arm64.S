// Calls functions of vectors, for bare_function.c.
        .text
        .arch_extension sve
        .globl cpu_scalable_bytes, cpu_call_scalable
        .hidden cpu_scalable_bytes, cpu_call_scalable

cpu_scalable_bytes:
        cntb    x0
        ret

// Passes z0, z1, and the active lanes in p0, which an unmasked function ignores.
cpu_call_scalable:
        stp     x2, x30, [sp, #-16]!
        whilelo p0.s, xzr, x4
        cmp     x5, #8
        b.ne    1f
        whilelo p0.d, xzr, x4
1:      ldr     z0, [x0]
        ldr     z1, [x1]
        blr     x3
        ldp     x2, x30, [sp], #16
        str     z0, [x2]
        ret

        .section .note.GNU-stack, "", @progbits
