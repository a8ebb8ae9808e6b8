#include "harness/runner/bochs/emulator.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Bochs opens its files by name. Naming inherited descriptors leaves nothing to clean up, not even
// its lock file, and keeps the user's paths away from its parser.
#define GUEST_FD 3
#define DISK_FD 4
#define COMMANDS_FD 5
#define PATH_OF(descriptor) "/proc/self/fd/" G_STRINGIFY(descriptor)

// 64 cylinders of Bochs's default geometry. It is sparse, and seeks on a larger disk are quicker.
enum { DISK_BYTES = 64 * 16 * 63 * 512 };

static GStrv command_line(int memory_mib) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autofree char *memory = g_strdup_printf("megs: %d", memory_mib);
  // An empty bochsrc stands in for the user's. With -n, Bochs would open its menu despite -q.
  g_strv_builder_add_many(words, "bochs", "-q", "-f", "/dev/null", "-rc", PATH_OF(COMMANDS_FD),
                          memory, NULL);
  g_strv_builder_add_many(
      words,
      // A low `ips` makes the disk's fixed delays last few instructions.
      "cpu: model=corei7_icelake_u, ips=1000000, reset_on_triple_fault=0", "clock: sync=none",
      // The guest needs no BIOS, but Bochs insists on a file for the VGA's.
      "romimage: file=" PATH_OF(GUEST_FD), "vgaromimage: file=/dev/null",
      "pci: enabled=1, chipset=i440fx", "ata0-master: type=disk, mode=flat, path=" PATH_OF(DISK_FD),
      "boot: disk", "port_e9_hack: enabled=1",
      // Debian has no `nogui`, and `rfb` listens on the network. This draws on a terminal of its
      // own that nobody reads, so the screen must never change.
      "display_library: term, options=hideIPS", "config_interface: textconfig",
      "sound: driver=dummy", "plugin_ctrl: speaker=0", "panic: action=fatal",
      "error: action=ignore", "info: action=ignore", NULL);
  return g_strv_builder_end(words);
}

// Clearing a larger screen could fill the unread terminal, and block Bochs for good.
static GStrv plain_terminal_environment(void) {
  GStrv environment = g_environ_setenv(g_get_environ(), "TERM", "dumb", TRUE);
  return g_environ_unsetenv(g_environ_unsetenv(environment, "LINES"), "COLUMNS");
}

static void confine(void *launcher) {
  setsid(); // away from the user's terminal
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != *(const pid_t *)launcher) {
    _exit(1);
  }
}

static gboolean fail(GError **error, const char *subject) {
  const int code = errno;
  g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "%s: %s", subject,
              g_strerror(code));
  return FALSE;
}

gboolean emulator_start(emulator *bochs, const char *guest_path, int memory_mib, GError **error) {
  const int guest = open(guest_path, O_RDONLY | O_CLOEXEC);
  if (guest < 0) {
    return fail(error, guest_path);
  }
  // Bochs 2 starts in its debugger, and must be told to continue.
  const int commands = memfd_create("bochs-commands", MFD_CLOEXEC);
  const int disk = memfd_create("bochs-disk", MFD_CLOEXEC);
  bochs->log = memfd_create("bochs-log", MFD_CLOEXEC);
  bochs->box = mmap(NULL, sizeof(mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, disk, 0);
  if (bochs->log < 0 || bochs->box == MAP_FAILED || ftruncate(disk, DISK_BYTES) != 0 ||
      write(commands, "c\n", 2) != 2) {
    return fail(error, "its files in memory");
  }
  // O_DIRECT gives each write a page of the pipe to itself, and the least size is one page.
  int output[2];
  if (pipe2(output, O_DIRECT | O_CLOEXEC) != 0 || fcntl(output[0], F_SETPIPE_SZ, 1) < 0) {
    return fail(error, "a packet pipe");
  }
  bochs->output = output[0];

  const int ours[] = {guest, disk, commands};
  const int theirs[] = {GUEST_FD, DISK_FD, COMMANDS_FD};
  g_auto(GStrv) arguments = command_line(memory_mib);
  g_auto(GStrv) environment = plain_terminal_environment();
  pid_t launcher = getpid();
  const gboolean started = g_spawn_async_with_pipes_and_fds(
      NULL, (const char *const *)arguments, (const char *const *)environment,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, confine, &launcher, -1, output[1],
      bochs->log, ours, theirs, G_N_ELEMENTS(ours), &bochs->process, NULL, NULL, NULL, error);
  close(output[1]);
  return started;
}

static int reap(const emulator *bochs) {
  int status = 0;
  waitpid(bochs->process, &status, 0);
  return status;
}

void emulator_kill(const emulator *bochs) {
  kill(-bochs->process, SIGKILL);
  reap(bochs);
}

static char *first_capture(const char *expression, const char *log) {
  g_autoptr(GRegex) pattern = g_regex_new(expression, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return log && g_regex_match(pattern, log, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *emulator_explain_exit(const emulator *bochs) {
  const int status = reap(bochs);
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", bochs->log);
  g_autofree char *log = NULL;
  g_file_get_contents(path, &log, NULL, NULL);
  char *panic = first_capture("(?:>>PANIC<<|following message:)\\s+(.+)", log);
  if (panic) {
    return panic;
  }
  if (WIFSIGNALED(status)) {
    return g_strdup(g_strsignal(WTERMSIG(status)));
  }
  char *last_line = first_capture("(\\S.*)\\s*\\z", log); // from the dynamic linker, or curses
  return last_line ? last_line : g_strdup_printf("exit status %d", WEXITSTATUS(status));
}
