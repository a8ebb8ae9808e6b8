// As much of a C library as the runner uses, since Debian has none for Hexagon.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { AT_FDCWD = -100, ITIMER_REAL = 0, LARGEST_ERRNO = 4095, MMAP2_UNIT_BITS = 12 };

int errno;

// The end of syscall(), in start.S.
long syscall_result(long raw) {
  if (raw < 0 && raw >= -LARGEST_ERRNO) {
    errno = -raw;
    return -1;
  }
  return raw;
}

int open(const char *path, int flags) { return syscall(SYS_openat, AT_FDCWD, path, flags, 0); }
int close(int file) { return syscall(SYS_close, file); }
int dup2(int file, int copy) { return syscall(SYS_dup3, file, copy, 0); }

int fcntl(int file, int command, int argument) {
  return syscall(SYS_fcntl64, file, command, argument);
}

ssize_t read(int file, void *data, size_t bytes) { return syscall(SYS_read, file, data, bytes); }

ssize_t write(int file, const void *data, size_t bytes) {
  return syscall(SYS_write, file, data, bytes);
}

int poll(struct pollfd *watched, unsigned count, int milliseconds) {
  long seconds_and_nanoseconds[] = {0, milliseconds * 1000000};
  return syscall(SYS_ppoll, watched, count, seconds_and_nanoseconds, NULL, 0);
}

void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  return (void *)syscall(SYS_mmap2, address, bytes, protection, flags, file,
                         (long)(offset >> MMAP2_UNIT_BITS));
}

int munmap(void *address, size_t bytes) { return syscall(SYS_munmap, address, bytes); }

int mprotect(void *address, size_t bytes, int protection) {
  return syscall(SYS_mprotect, address, bytes, protection);
}

int sigaction(int signal, const struct sigaction *action, struct sigaction *previous) {
  return syscall(SYS_rt_sigaction, signal, action, previous, sizeof(sigset_t));
}

int sigprocmask(int how, const sigset_t *signals, sigset_t *previous) {
  return syscall(SYS_rt_sigprocmask, how, signals, previous, sizeof(sigset_t));
}

int sigaltstack(const stack_t *stack, stack_t *previous) {
  return syscall(SYS_sigaltstack, stack, previous);
}

void alarm(unsigned seconds) {
  const struct {
    unsigned seconds, microseconds;
  } interval_then_delay[2] = {{0, 0}, {seconds, 0}};
  syscall(SYS_setitimer, ITIMER_REAL, interval_then_delay, NULL);
}

int clock_gettime(int clock, struct timespec *now) {
  return syscall(SYS_clock_gettime64, clock, now);
}

int setrlimit(int resource, const struct rlimit *limit) {
  return syscall(SYS_prlimit64, 0, resource, limit, NULL);
}

int fork(void) { return syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL); }

int waitpid(int process, int *status, int options) {
  return syscall(SYS_wait4, process, status, options, NULL);
}

void _exit(int status) {
  for (;;) {
    syscall(SYS_exit_group, status);
  }
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): Clang calls it to copy a large struct
void *__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void *to, void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
