#include "harness/targets/launch.h"

#include <fcntl.h>
#include <unistd.h>

#include "harness/errors.h"
#include "harness/io/files.h"

enum { START_SECONDS = 60, RUNNER_FD = 9 };

static channel *spawn(const struct target *target, const char *cpu, const char *last_word,
                      int passed_fd, int child_fd, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)target->launcher);
  g_strv_builder_add_many(builder, cpu ? "-cpu" : NULL, cpu, NULL);
  g_strv_builder_add_many(builder, last_word, NULL);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  return channel_spawn((const char *const *)argv, target->environment, passed_fd, child_fd,
                       target->shares_memory, error);
}

// Returns the child if it says hello, and otherwise closes it.
static channel *await_hello(channel *child, channel_status status, wire_hello *hello,
                            GError **error) {
  const size_t greeting = sizeof hello->greeting;
  if (status == CHANNEL_OK) {
    status = channel_skip_past(child, WIRE_GREETING, START_SECONDS);
  }
  if (status == CHANNEL_OK) {
    status =
        channel_receive(child, (char *)hello + greeting, sizeof *hello - greeting, START_SECONDS);
  }
  if (status == CHANNEL_OK) {
    hello->features[sizeof hello->features - 1] = '\0';
    hello->vectors.agnostic_lanes %= WIRE_LANES_COUNT;
    return child;
  }
  g_autofree char *words = channel_last_words(child);
  channel_close(child);
  fail(error, ERROR_UNAVAILABLE, "%s%s", status == CHANNEL_LATE ? "no answer; " : "", words);
  return NULL;
}

static channel *start_own(const struct target *target, const char *cpu, int shared_fd, bool small,
                          wire_hello *hello, GError **error) {
  channel *child =
      spawn(target, cpu, small ? "--small" : target->runner, shared_fd, WIRE_SHARED_FD, error);
  return child ? await_hello(child, CHANNEL_OK, hello, error) : NULL;
}

// For a launcher on this machine. The runner is passed as /dev/fd/9, which needs no quoting, and
// fails at once if the launcher leads to another machine.
static channel *start_local_runner(const struct target *target, wire_hello *hello, GError **error) {
  const int runner = open(target->runner, O_RDONLY | O_CLOEXEC);
  channel *child = spawn(target, NULL, "/dev/fd/9", runner, RUNNER_FD, error);
  close(runner);
  return child ? await_hello(child, CHANNEL_OK, hello, error) : NULL;
}

// For a launcher that leads elsewhere: a shell there takes the runner from the stream, and leaves
// no file. It signals before reading, since a shell would swallow what follows its script.
static channel *upload_runner(const struct target *target, wire_hello *hello, GError **error) {
  g_autoptr(GBytes) runner = read_file(target->runner, error);
  channel *child = runner ? spawn(target, NULL, "sh", -1, -1, error) : NULL;
  if (!child) {
    return NULL;
  }
  size_t bytes = 0;
  const void *image = g_bytes_get_data(runner, &bytes);
  g_autofree char *script = g_strdup_printf(
      "f=$(mktemp) && printf '\\002send' && head -c %zu >\"$f\" && chmod u+x \"$f\" && "
      "exec 9<\"$f\" && rm \"$f\" && { /proc/self/fd/9; exit; }; rm -f \"$f\"; exit 1\n",
      bytes);
  channel_status status = channel_send(child, script, strlen(script), START_SECONDS);
  if (status == CHANNEL_OK) {
    status = channel_skip_past(child, "\002send", START_SECONDS);
  }
  if (status == CHANNEL_OK) {
    status = channel_send(child, image, bytes, START_SECONDS);
  }
  child = await_hello(child, status, hello, error);
  hello->opens_files = false; // this machine's paths mean nothing there
  return child;
}

static channel *start(const struct target *target, int shared_fd, bool small, wire_hello *hello,
                      GError **error) {
  if (target->runner && !g_file_test(target->runner, G_FILE_TEST_IS_EXECUTABLE)) {
    fail(error, ERROR_UNAVAILABLE, "%s was not built", target->runner);
    return NULL;
  }
  if (!target->users_launcher || !target->runner) {
    channel *child =
        start_own(target, target->cpu, shared_fd, small, hello, target->older_cpu ? NULL : error);
    return child || !target->older_cpu
               ? child
               : start_own(target, target->older_cpu, shared_fd, small, hello, error);
  }
  g_autoptr(GError) locally = NULL;
  g_autoptr(GError) remotely = NULL;
  channel *child = start_local_runner(target, hello, &locally);
  child = child ? child : upload_runner(target, hello, &remotely);
  if (!child && strcmp(locally->message, remotely->message) == 0) {
    fail(error, ERROR_UNAVAILABLE, "%s", locally->message);
  } else if (!child) {
    fail(error, ERROR_UNAVAILABLE, "directly, %s; through sh, %s", locally->message,
         remotely->message);
  }
  return child;
}

channel *launch(const struct target *target, int shared_fd, bool small, wire_hello *hello,
                GError **error) {
  g_autoptr(GError) cause = NULL;
  channel *child = start(target, shared_fd, small, hello, &cause);
  if (!child && target->packages) {
    fail(error, ERROR_UNAVAILABLE, "%s is missing or broken (%s); install Debian's %s",
         target->name, cause->message, target->packages);
  } else if (!child) {
    fail(error, ERROR_UNAVAILABLE, "cannot start a runner on %s (%s)", target->name,
         cause->message);
  }
  return child;
}
