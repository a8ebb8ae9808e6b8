#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/commands/commands.h"
#include "harness/commands/job.h"
#include "harness/commands/overwrites.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/references/load.h"

static const command *const COMMANDS[] = {&LIST_COMMAND,   &VERIFY_COMMAND, &BENCH_COMMAND,
                                          &RUN_COMMAND,    &INPUTS_COMMAND, &JUDGE_COMMAND,
                                          &GATE_COMMAND,   &PICK_COMMAND,   &REPORT_COMMAND,
                                          &REPLAY_COMMAND, &NEW_COMMAND};

static void print_help(FILE *stream) {
  fputs("Usage: ulpbench COMMAND [OPTION...]\n\n"
        "Verifies and benchmarks softmax, exp, activation and norm kernels.\n\nCommands:\n",
        stream);
  for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
    fprintf(stream, "  %-7s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
  }
  fputs("\nExamples:\n", stream);
  for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
    fprintf(stream, "%.*s\n", (int)strcspn(COMMANDS[i]->examples, "\n"), COMMANDS[i]->examples);
  }
  fputs("\nulpbench COMMAND --help lists a command's options, and ulpbench --version shows the "
        "version.\n"
        "Exit status: 0 passed; 1 a kernel failed or regressed; 2 a wrong call or file, or nothing "
        "ran;\n"
        "3 the gate could not decide.\n",
        stream);
}

// Keeps another file from getting the descriptor of a closed stream, and so its output. `open`
// takes the lowest free descriptor. Read-only, it fails each write, as a closed one does.
static void reserve_standard_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

static void check_standard_output(void) {
  if (fflush(stdout) != 0) {
    die("cannot write to standard output: %s", g_strerror(errno));
  }
  if (ferror(stdout)) {
    die("cannot write to standard output: it is full or closed");
  }
}

// From here on it is as if --op named one of ours.
static void load_reference(struct options *options) {
  if (count_of(options->ops) > 1) {
    die("--reference is one operation, so it takes at most one --op, as its name");
  }
  GError *error = NULL;
  const operation *op =
      reference_load(options->reference, NULL, options->ops ? options->ops[0] : NULL, &error);
  die_on(error);
  g_strfreev(options->ops);
  options->ops = g_strdupv((char *[]){(char *)op->name, NULL});
}

static int run_command(const command *which, char **words) {
  g_autoptr(owned_options) options = options_parse(which, words);
  if (!g_file_test(OWN_PROGRAM, G_FILE_TEST_IS_SYMLINK)) {
    die("cannot find its own files without /proc");
  }
  check_outputs(which, options);
  if (options->reference) {
    load_reference(options);
  }
  options->job = options->shard ? job_hash(which, options) : NULL;
  return which->run(options);
}

int main(int argc, char **argv) {
  reserve_standard_streams();
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC); // no kernel gets what we inherited
  atexit(check_standard_output);
  g_set_application_name(argv[0]); // as the user calls it, for replay lines
  setlocale(LC_CTYPE, "");         // numbers keep their C form
  signal(SIGPIPE, SIG_IGN);        // a runner may die at any time
  signal(SIGXFSZ, SIG_IGN);        // a write past the limit fails, as on a full disk
  signal(SIGCHLD, SIG_DFL);
  // Problems come and go by the thousand; fresh pages for each would cost a tenth of the time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  if (argc < 2) {
    print_help(stderr);
    return STATUS_MISUSE;
  }
  if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
    print_help(stdout);
    return STATUS_PASSED;
  }
  if (strcmp(argv[1], "--version") == 0) {
    print_version();
    return STATUS_PASSED;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
    if (strcmp(argv[1], COMMANDS[i]->name) == 0) {
      return run_command(COMMANDS[i], argv + 1);
    }
  }
  die("unknown command '%s'; see ulpbench --help", argv[1]);
}
