#include "harness/io/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int caught;

static void note(int signal) { caught = signal; }

void interrupt_watch(void) {
  // The second signal is fatal.
  const struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESETHAND | SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void) { return caught; }

void interrupt_pass_on(void) {
  if (caught) {
    fflush(stdout);
    raise(caught);
  }
}
