// See cpu.h. The mode is USR's rounding field and its trap enables.
        .text
        .globl cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watched, cpu_clobbered
        .hidden cpu_float_mode, cpu_set_float_mode, cpu_watch, cpu_watched, cpu_clobbered

#define MODE_BITS 0x3ec00000

cpu_float_mode:
        r0 = usr
        r0 = and(r0, ##MODE_BITS)
        jumpr r31

cpu_set_float_mode:
        r1 = usr
        r1 = and(r1, ##~MODE_BITS)
        r1 = or(r1, r0)
        usr = r1
        jumpr r31

// Bit i of cpu_clobbered is r(16 + i).
cpu_watch:
        r6 = ##saved
        memw(r6 + #48) = r31
        .irp    n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
        memw(r6 + #4 * (\n - 16)) = r\n
        r\n = #0x100 + \n
        .endr
        r7 = memw(r6 + #52)
        callr r7
        r6 = ##saved
        r7 = memw(r6 + #56)
        .irp    n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
        p0 = cmp.eq(r\n, #0x100 + \n)
        r8 = mux(p0, #0, #1)
        r7 |= asl(r8, #\n - 16)
        r\n = memw(r6 + #4 * (\n - 16))
        .endr
        memw(r6 + #56) = r7
        r31 = memw(r6 + #48)
        jumpr r31

        .bss
        .balign 4
saved:  .skip   52
cpu_watched:
        .skip   4
cpu_clobbered:
        .skip   4
