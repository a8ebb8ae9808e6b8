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

enum { STDERR_KEPT = 1024, MOST_BANNER_BYTES = 1 << 20, GRACE_US = 500000 };

struct channel {
  GPid pid; // 0 once it has ended
  int wait_status;
  int processor;
  int to, from, errors;
  GString *stderr_tail;
};

// Returns our end. The child's is numbered above `passed`: GLib closes it there last of all, which
// would also close a passed descriptor that had taken its number.
static int open_pipe(int stream, int passed, int *theirs) {
  int ends[2] = {-1, -1};
  g_unix_open_pipe(ends, FD_CLOEXEC, NULL);
  const int their_end = stream != STDIN_FILENO;
  *theirs = fcntl(ends[their_end], F_DUPFD_CLOEXEC, passed + 1);
  close(ends[their_end]);
  return ends[!their_end];
}

channel *channel_spawn(const char *const *argv, GStrv environment, int passed_fd, int child_fd,
                       GError **error) {
  int theirs[3];
  channel child = {.processor = -1,
                   .to = open_pipe(STDIN_FILENO, child_fd, &theirs[0]),
                   .from = open_pipe(STDOUT_FILENO, child_fd, &theirs[1]),
                   .errors = open_pipe(STDERR_FILENO, child_fd, &theirs[2])};
  // To close descriptors GLib would fork, which costs a fault on each page that we then write.
  // Ours all close on exec anyway.
  const GSpawnFlags flags =
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  const gboolean started = theirs[0] < 0 || theirs[1] < 0 || theirs[2] < 0
                               ? fail(error, ERROR_UNAVAILABLE, "too many files are open")
                               : g_spawn_async_with_pipes_and_fds(
                                     NULL, argv, (const char *const *)environment, flags, NULL,
                                     NULL, theirs[0], theirs[1], theirs[2], &passed_fd, &child_fd,
                                     passed_fd >= 0, &child.pid, NULL, NULL, NULL, error);
  const int ours[] = {child.to, child.from, child.errors};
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

static gboolean wait_until_ready(channel *child, int fd, short event, double seconds) {
  const gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * 1e6);
  for (gint64 left = 1; left > 0 && !interrupted(); left = deadline - g_get_monotonic_time()) {
    struct pollfd watched[] = {{fd, event, 0}, {child->errors, POLLIN, 0}};
    const gint64 milliseconds = (deadline - g_get_monotonic_time()) / 1000 + 1;
    poll(watched, G_N_ELEMENTS(watched), (int)CLAMP(milliseconds, 0, 100));
    if (watched[1].revents) {
      drain_stderr(child);
    }
    if (watched[0].revents) {
      return TRUE;
    }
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
