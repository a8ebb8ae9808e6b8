// The runner as a Linux process. It speaks to the harness on standard input and output.
#include "harness/runner/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "harness/runner/cpu.h"
#include "harness/runner/load.h"
#include "harness/runner/serve.h"

static int from_harness;
static int to_harness;

void platform_exit(void) { _exit(0); }

static size_t bytes_moved(ssize_t moved) {
  if (moved == 0 || (moved < 0 && errno != EINTR)) {
    platform_exit();
  }
  return moved < 0 ? 0 : (size_t)moved;
}

void platform_read(void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    done += bytes_moved(read(from_harness, (char *)data + done, bytes - done));
  }
}

void platform_write(const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    done += bytes_moved(write(to_harness, (const char *)data + done, bytes - done));
  }
}

void *platform_map(size_t bytes, const uint64_t *shared_offset) {
  char *guarded = mmap(NULL, bytes + 2 * WIRE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (guarded == MAP_FAILED) {
    return NULL;
  }
  const int kind = shared_offset ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
  void *memory =
      mmap(guarded + WIRE_PAGE, bytes, PROT_READ | PROT_WRITE, kind | MAP_FIXED,
           shared_offset ? WIRE_SHARED_FD : -1, shared_offset ? (off_t)*shared_offset : 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void platform_unmap(void *memory, size_t bytes) {
  munmap((char *)memory - WIRE_PAGE, bytes + 2 * WIRE_PAGE);
}

bool platform_allow_execution(void *memory, size_t bytes) {
  return mprotect(memory, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

void platform_allow_reading(void *guard, bool allowed) {
  mprotect(guard, WIRE_PAGE, allowed ? PROT_READ : PROT_NONE);
}

uint64_t platform_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void platform_watch_harness(uint32_t seconds) { alarm(seconds); }

static void on_alarm(int signal) {
  (void)signal;
  if (poll(&(struct pollfd){.fd = from_harness, .events = POLLRDHUP}, 1, 0) > 0) {
    platform_exit();
  }
  alarm(1);
}

// Linux shows a thread the address from which it made its current system call. Under QEMU, Valgrind
// or Intel SDE that is in the translator, not in syscall(). True if the file cannot be read.
static bool is_translated(void) {
  char text[256] = {0};
  const int file = open("/proc/thread-self/syscall", O_RDONLY);
  const long length = syscall(SYS_read, file, text, sizeof text - 1);
  close(file);
  uint64_t caller = 0; // the last of the line's hexadecimal fields
  for (long i = 0; i < length && text[i] != '\n'; i++) {
    const int digit = text[i] >= 'a' ? text[i] - 'a' + 10 : text[i] - '0';
    caller = text[i] == 'x' ? 0 : caller << 4 | (digit & 15);
  }
  return caller - (uintptr_t)syscall > 256;
}

void platform_describe(wire_hello *hello) {
  hello->translated = is_translated();
  cpu_describe(hello);
}

static void on_fault(int signal, siginfo_t *info, void *context) {
  (void)context;
  report_signal(signal, (uintptr_t)info->si_addr);
}

static void catch_faults(void) {
  static char stack[4 * WIRE_PAGE]; // the kernel may have overflowed the usual one
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
  for (size_t i = 0; i < sizeof FAULTS / sizeof FAULTS[0]; i++) {
    sigaction(FAULTS[i], &action, NULL);
  }
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

int main(void) {
  // A kernel that prints or reads must not reach the harness's stream.
  from_harness = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 16);
  to_harness = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 16);
  const int nothing = open("/dev/null", O_RDWR);
  if (from_harness < 0 || to_harness < 0 || nothing < 0) {
    return 1;
  }
  dup2(nothing, STDIN_FILENO);
  dup2(nothing, STDOUT_FILENO);
  catch_faults();
  sigaction(SIGALRM,
            &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART | SA_ONSTACK}, NULL);
  runner_serve();
}
