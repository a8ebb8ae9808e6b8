#include "harness/targets/counter.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/errors.h"
#include "harness/targets/qemu_log.h"

enum { PIPE_BYTES = 1 << 20, READ_BYTES = 1 << 16, PAUSE_US = 1000 };

struct counter {
  struct target target; // owns only its `launcher` and `environment`
  struct session *session;
  int pipe[2];
  GThread *reader;
  int is_closing;
  GMutex lock; // over reading the pipe, and the log
  qemu_log *log;
};

// Reads what the pipe holds now, since a library's threads may go on writing. Hold the lock.
static int catch_up(struct counter *counter) {
  int waiting = 0;
  ioctl(counter->pipe[0], FIONREAD, &waiting);
  char text[READ_BYTES];
  ssize_t length = 0;
  for (ssize_t left = waiting; left > 0 && (length = read(counter->pipe[0], text, sizeof text)) > 0;
       left -= length) {
    qemu_log_read(counter->log, text, (size_t)length);
  }
  return waiting;
}

// QEMU writes each line by itself. Waking for each would cost more than all the rest.
static void *keep_reading(void *pointer) {
  struct counter *counter = pointer;
  while (!g_atomic_int_get(&counter->is_closing)) {
    poll(&(struct pollfd){.fd = counter->pipe[0], .events = POLLIN}, 1, -1);
    g_mutex_lock(&counter->lock);
    catch_up(counter);
    g_mutex_unlock(&counter->lock);
    g_usleep(PAUSE_US);
  }
  return NULL;
}

static GStrv logging_launcher(const struct target *target, int pipe) {
  g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), pipe);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)target->launcher);
  g_strv_builder_add_many(builder, "-d", QEMU_LOG_ITEMS, "-D", path, NULL);
  return g_strv_builder_end(builder);
}

static GStrv logging_environment(const struct target *target, bool steps) {
  GStrv environment = target->environment ? g_strdupv(target->environment) : g_get_environ();
  environment = g_environ_unsetenv(environment, "QEMU_DFILTER"); // it would hide blocks
  if (steps) { // QEMU 8.1 renamed this, and each version ignores the name that it does not know
    environment = g_environ_setenv(environment, "QEMU_SINGLESTEP", "1", TRUE);
    environment = g_environ_setenv(environment, "QEMU_ONE_INSN_PER_TB", "1", TRUE);
  }
  return environment;
}

struct counter *counter_open(const struct target *target, const library *code, bool steps,
                             GError **error) {
  struct counter *counter = g_new0(struct counter, 1);
  if (pipe2(counter->pipe, O_CLOEXEC | O_NONBLOCK) != 0) {
    g_free(counter);
    fail(error, ERROR_UNAVAILABLE, "too many files are open");
    return NULL;
  }
  fcntl(counter->pipe[0], F_SETPIPE_SZ, PIPE_BYTES);
  counter->target = *target;
  counter->target.launcher = logging_launcher(target, counter->pipe[1]);
  counter->target.environment = logging_environment(target, steps);
  counter->log = qemu_log_new(target->arch);
  g_mutex_init(&counter->lock);
  counter->reader = g_thread_new("log", keep_reading, counter);
  counter->session = session_open(&counter->target, code, error);
  if (!counter->session) {
    g_clear_pointer(&counter, counter_close);
  }
  return counter;
}

void counter_close(struct counter *counter) {
  g_clear_pointer(&counter->session, session_close);
  g_atomic_int_set(&counter->is_closing, true);
  G_GNUC_UNUSED const ssize_t woke_reader = write(counter->pipe[1], "\n", 1);
  g_thread_join(counter->reader);
  close(counter->pipe[0]);
  close(counter->pipe[1]);
  g_mutex_clear(&counter->lock);
  qemu_log_free(counter->log);
  g_strfreev(counter->target.launcher);
  g_strfreev(counter->target.environment);
  g_free(counter);
}

struct session *counter_session(const struct counter *counter) { return counter->session; }

// QEMU writes a block's line before it runs the block, so once the runner has replied, all that led
// up to the reply is in the pipe.

void counter_watch(struct counter *counter, uint64_t boundary) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&counter->lock);
  catch_up(counter);
  qemu_log_watch(counter->log, boundary);
}

call_profile *counter_take_profile(struct counter *counter, GError **error) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&counter->lock);
  catch_up(counter);
  return qemu_log_take_profile(counter->log, error);
}
