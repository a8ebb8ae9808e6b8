#include "harness/targets/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/errors.h"
#include "harness/io/interrupt.h"

enum { STDERR_KEPT = 1024, MOST_BANNER_BYTES = 1 << 20, GRACE_US = 500000, SLICE_US = 100000 };

struct channel {
  GPid pid; // 0 once it has ended
  int wait_status;
  int processor;
  int to, from, errors;
  int lifeline; // never written; the child holds the pipe's other end
  GString *stderr_tail;
};

// Returns our end. The child's is numbered above `highest`: GLib closes it there last of all, which
// would also close a passed descriptor that had taken its number.
static int open_pipe(gboolean child_writes, int highest, int *theirs) {
  int ends[2] = {-1, -1};
  g_unix_open_pipe(ends, FD_CLOEXEC, NULL);
  *theirs = fcntl(ends[child_writes], F_DUPFD_CLOEXEC, highest + 1);
  close(ends[child_writes]);
  return ends[!child_writes];
}

// Linux then kills the process when the pipe's other end closes, however we end. PR_SET_PDEATHSIG
// would kill it with the thread that started it.
static void kill_on_hangup(int read_end, GPid process) {
  fcntl(read_end, F_SETOWN, process);
  fcntl(read_end, F_SETSIG, SIGKILL);
  fcntl(read_end, F_SETFL, O_ASYNC);
}

channel *channel_spawn(const char *const *argv, GStrv environment, int passed_fd, int child_fd,
                       gboolean dies_with_us, GError **error) {
  const int numbers[] = {child_fd, child_fd + 1};
  int theirs[4];
  channel child = {.processor = -1,
                   .to = open_pipe(FALSE, numbers[1], &theirs[0]),
                   .from = open_pipe(TRUE, numbers[1], &theirs[1]),
                   .errors = open_pipe(TRUE, numbers[1], &theirs[2]),
                   .lifeline = open_pipe(FALSE, numbers[1], &theirs[3])};
  const int passed[] = {passed_fd, theirs[3]};
  // To close descriptors GLib would fork, which costs a fault on each page that we then write.
  // Ours all close on exec anyway.
  const GSpawnFlags flags =
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  const gboolean started =
      theirs[0] < 0 || theirs[1] < 0 || theirs[2] < 0 || theirs[3] < 0
          ? fail(error, ERROR_UNAVAILABLE, "too many files are open")
          : g_spawn_async_with_pipes_and_fds(NULL, argv, (const char *const *)environment, flags,
                                             NULL, NULL, theirs[0], theirs[1], theirs[2], passed,
                                             numbers, passed_fd < 0 ? 0 : 1 + dies_with_us,
                                             &child.pid, NULL, NULL, NULL, error);
  if (started && dies_with_us) {
    kill_on_hangup(theirs[3], child.pid);
  }
  const int ours[] = {child.to, child.from, child.errors, child.lifeline};
  for (size_t i = 0; i < G_N_ELEMENTS(ours); i++) {
    close(theirs[i]);
    if (!started) {
      close(ours[i]);
    }
  }
  if (!started) {
    return NULL;
  }
  g_unix_set_fd_nonblocking(child.to, TRUE, NULL);
  g_unix_set_fd_nonblocking(child.errors, TRUE, NULL);
  child.stderr_tail = g_string_new(NULL);
  return g_memdup2(&child, sizeof child);
}

void channel_follow(channel *child, gboolean follows) {
  const int here = follows ? sched_getcpu() : -1;
  if (here != child->processor && here >= 0 && here < CPU_SETSIZE) {
    cpu_set_t only_here;
    CPU_ZERO(&only_here);
    CPU_SET(here, &only_here);
    sched_setaffinity(child->pid, sizeof only_here, &only_here);
  }
  child->processor = here;
}

void channel_suspend(channel *child, gboolean suspended) {
  if (child->pid) {
    kill(child->pid, suspended ? SIGSTOP : SIGCONT);
  }
}

// A child that talks on stderr must not block on it. Returns whether there may be more.
static gboolean drain_stderr(channel *child) {
  char text[65536];
  const ssize_t length = child->errors < 0 ? -1 : read(child->errors, text, sizeof text);
  if (length == 0) {
    close(child->errors);
    child->errors = -1;
  }
  g_string_append_len(child->stderr_tail, text, MAX(length, 0));
  g_string_erase(child->stderr_tail, 0, MAX((gssize)child->stderr_tail->len - STDERR_KEPT, 0));
  return length > 0;
}

// Waits in slices. One that ends far too late shows that we were stopped or frozen, and the child
// probably with us. It counts for a little, so that even the busiest machine reaches the deadline.
static gboolean wait_until_ready(channel *child, int fd, short event, double seconds) {
  gint64 before = g_get_monotonic_time();
  for (gint64 left = (gint64)(seconds * 1e6); left > 0 && !interrupted();) {
    struct pollfd watched[] = {{fd, event, 0}, {child->errors, POLLIN, 0}};
    poll(watched, G_N_ELEMENTS(watched), SLICE_US / 1000);
    if (watched[1].revents) {
      drain_stderr(child);
    }
    if (watched[0].revents) {
      return TRUE;
    }
    const gint64 slice = g_get_monotonic_time() - before;
    before += slice;
    left -= slice <= 2 * SLICE_US ? slice : SLICE_US / 10;
  }
  return FALSE;
}

channel_status channel_send(channel *child, const void *data, size_t bytes, double seconds) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t moved = write(child->to, (const char *)data + done, bytes - done);
    if (moved >= 0) {
      done += (size_t)moved;
    } else if (errno != EAGAIN && errno != EINTR) {
      return CHANNEL_CLOSED;
    } else if (!wait_until_ready(child, child->to, POLLOUT, seconds)) {
      return CHANNEL_LATE;
    }
  }
  return CHANNEL_OK;
}

channel_status channel_receive(channel *child, void *data, size_t bytes, double seconds) {
  for (size_t done = 0; done < bytes;) {
    if (!wait_until_ready(child, child->from, POLLIN, seconds)) {
      return CHANNEL_LATE;
    }
    const ssize_t moved = read(child->from, (char *)data + done, bytes - done);
    if (moved <= 0) {
      return CHANNEL_CLOSED;
    }
    done += (size_t)moved;
  }
  return CHANNEL_OK;
}

channel_status channel_skip_past(channel *child, const char *marker, double seconds) {
  size_t matched = 0;
  for (size_t skipped = 0; marker[matched]; skipped++) {
    char next = 0;
    const channel_status status = channel_receive(child, &next, 1, seconds);
    if (status != CHANNEL_OK || skipped > MOST_BANNER_BYTES) {
      return status == CHANNEL_OK ? CHANNEL_LATE : status;
    }
    matched = next == marker[matched] ? matched + 1 : next == marker[0];
  }
  return CHANNEL_OK;
}

// A runner exits when its input ends, which also reaches one on the far side of a launcher.
static void end_child(channel *child) {
  if (!child->pid) {
    return;
  }
  close(child->to);
  close(child->from);
  close(child->lifeline);
  const gint64 deadline = g_get_monotonic_time() + GRACE_US;
  for (gulong pause = 50; waitpid(child->pid, &child->wait_status, WNOHANG) == 0;
       pause += pause / 2) {
    if (g_get_monotonic_time() > deadline) {
      kill(child->pid, SIGKILL);
      pause = 1000;
    }
    g_usleep(pause);
  }
  child->pid = 0;
}

char *channel_last_words(channel *child) {
  end_child(child);
  drain_stderr(child);
  const int status = child->wait_status;
  g_autofree char *ending = WIFSIGNALED(status)
                                ? g_strdup(g_strsignal(WTERMSIG(status)))
                                : g_strdup_printf("exit status %d", WEXITSTATUS(status));
  const char *text = g_strchomp(child->stderr_tail->str);
  const char *last_line = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
  return g_strjoin(": ", ending, *last_line ? last_line : NULL, NULL);
}

void channel_close(channel *child) {
  end_child(child);
  if (child->errors >= 0) {
    close(child->errors);
  }
  g_string_free(child->stderr_tail, TRUE);
  g_free(child);
}
