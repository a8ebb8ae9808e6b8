#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SIGILL = 4, SIGTRAP = 5, SIGABRT = 6, SIGBUS = 7, SIGFPE = 8, SIGSEGV = 11 };
enum { SIGALRM = 14, SIGCHLD = 17 };
enum { SA_SIGINFO = 4, SA_ONSTACK = 0x08000000, SA_RESTART = 0x10000000, SIG_BLOCK = 0 };

typedef uint64_t sigset_t;

typedef struct {
  int si_signo, si_errno, si_code;
  void *si_addr;
} siginfo_t;

typedef struct {
  void *ss_sp;
  int ss_flags;
  size_t ss_size;
} stack_t;

struct sigaction {
  union {
    void (*sa_handler)(int signal);
    void (*sa_sigaction)(int signal, siginfo_t *info, void *context);
  };
  unsigned long sa_flags;
  unsigned long zeros[3]; // the mask and, in some kernels, a restorer
};

int sigaction(int signal, const struct sigaction *action, struct sigaction *previous);
int sigaltstack(const stack_t *stack, stack_t *previous);
int sigprocmask(int how, const sigset_t *signals, sigset_t *previous);
