#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>

#include "harness/commands/commands.h"
#include "harness/errors.h"

static const command *const COMMANDS[] = {
    &LIST_COMMAND, &VERIFY_COMMAND, &BENCH_COMMAND,  &RUN_COMMAND,    &JUDGE_COMMAND,
    &GATE_COMMAND, &PICK_COMMAND,   &REPORT_COMMAND, &REPLAY_COMMAND, &NEW_COMMAND};

static void print_help(FILE *stream) {
  fputs("Usage: ulpbench COMMAND [OPTION...]\n\n"
        "Verifies and benchmarks softmax, exp and elementwise kernels.\n\nCommands:\n",
        stream);
  for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
    fprintf(stream, "  %-7s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
  }
  fputs("\nExamples:\n", stream);
  for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
    fprintf(stream, "%.*s\n", (int)strcspn(COMMANDS[i]->examples, "\n"), COMMANDS[i]->examples);
  }
  fputs("\nulpbench COMMAND --help lists a command's options.\n"
        "Exit status: 0 passed; 1 a kernel failed or regressed; 2 a wrong call or file, or nothing "
        "ran;\n"
        "3 the gate could not decide.\n",
        stream);
}

int main(int argc, char **argv) {
  g_set_application_name(argv[0]); // as the user calls it, for replay lines
  setlocale(LC_CTYPE, "");         // numbers keep their C form
  signal(SIGPIPE, SIG_IGN);        // a runner may die at any time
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
  for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
    if (strcmp(argv[1], COMMANDS[i]->name) == 0) {
      g_autoptr(options) given = options_parse(COMMANDS[i], argv + 1);
      return COMMANDS[i]->run(given);
    }
  }
  die("unknown command '%s'; see ulpbench --help", argv[1]);
}
