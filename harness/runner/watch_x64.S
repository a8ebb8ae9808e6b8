// See cpu.h. The mode is MXCSR without its status flags, and above it the x87 control word.
        .text
        .globl cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watched, cpu_clobbered
        .hidden cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watched, cpu_clobbered

cpu_float_mode:
        stmxcsr -4(%rsp)
        fnstcw  -2(%rsp)
        mov     -4(%rsp), %eax
        and     $0xffffffc0, %eax
        ret

cpu_set_float_mode:
        mov     %edi, -4(%rsp)
        fldcw   -2(%rsp)
        movw    $0, -2(%rsp)
        ldmxcsr -4(%rsp)
        ret

        .set    MARK, 0x5a17c0de

// The return address leaves the stack, so that arguments on it stay where the callee looks.
cpu_watch:
        popq    saved + 48(%rip)
        .set    slot, 0
        .irp    name, rbx, rbp, r12, r13, r14, r15
        mov     %\name, saved + 8 * slot(%rip)
        mov     $-MARK - slot, %\name
        .set    slot, slot + 1
        .endr
        call    *cpu_watched(%rip)
        .set    slot, 0
        .irp    name, rbx, rbp, r12, r13, r14, r15
        cmp     $-MARK - slot, %\name
        je      1f
        orl     $1 << slot, cpu_clobbered(%rip)
1:      mov     saved + 8 * slot(%rip), %\name
        .set    slot, slot + 1
        .endr
        pushq   saved + 48(%rip)
        ret

        .bss
        .balign 8
saved:  .skip   56
cpu_watched:
        .skip   8
cpu_clobbered:
        .skip   4

        .section .note.GNU-stack, "", @progbits
