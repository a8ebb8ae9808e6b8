#pragma once

// Linux's generic numbering, for 32-bit targets.
enum {
  SYS_dup3 = 24,
  SYS_fcntl64 = 25,
  SYS_openat = 56,
  SYS_close = 57,
  SYS_read = 63,
  SYS_write = 64,
  SYS_ppoll = 73,
  SYS_exit_group = 94,
  SYS_setitimer = 103,
  SYS_sigaltstack = 132,
  SYS_rt_sigaction = 134,
  SYS_rt_sigprocmask = 135,
  SYS_prctl = 167,
  SYS_munmap = 215,
  SYS_clone = 220,
  SYS_mmap2 = 222,
  SYS_mprotect = 226,
  SYS_wait4 = 260,
  SYS_prlimit64 = 261,
  SYS_clock_gettime64 = 403,
};
