// The two things that C cannot say: the entry point and the trap into Linux.
	.text

	.globl _start
	.type _start, @function
_start:
	call main
	jump _exit

// long syscall(long number, ...). On Linux, variable arguments come in registers like any other,
// so the seventh is the first on the stack. The kernel takes r0 to r5, and the number in r6.
	.globl syscall
	.type syscall, @function
syscall:
	{ r6 = r0; r0 = r1; r1 = r2 }
	{ r2 = r3; r3 = r4; r4 = r5; r5 = memw(r29+#0) }
	trap0(#1)
	jump syscall_result
