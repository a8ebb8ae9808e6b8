// A runner inside Bochs, on standard input and output. It moves bytes and knows no protocol.
#include <limits.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/runner/bochs/emulator.h"

// How long a guest may stay silent after our input has closed, before it counts as hung.
enum { GRACE_MILLISECONDS = 1000 };

typedef enum { SERVING, FINISHED, BOCHS_EXITED, MAILBOX_DAMAGED } progress;

static progress await_doorbell(const emulator *bochs) {
  for (;;) {
    struct pollfd watched[] = {{.fd = bochs->output, .events = POLLIN},
                               {.fd = STDIN_FILENO, .events = POLLRDHUP}};
    poll(watched, 2, -1);
    if (!watched[0].revents && poll(watched, 1, GRACE_MILLISECONDS) == 0) {
      return FINISHED;
    }
    char packet[PIPE_BUF];
    const ssize_t length = read(bochs->output, packet, sizeof packet);
    if (length <= 0) {
      return BOCHS_EXITED;
    }
    // Text that Bochs had buffered may come first.
    if (packet[length - 1] == DOORBELL) {
      return SERVING;
    }
  }
}

static progress answer(mailbox *box) {
  const size_t sent = box->sent;
  const size_t wanted = box->wanted;
  if (sent > sizeof box->data || wanted > sizeof box->data) {
    return MAILBOX_DAMAGED;
  }
  if (fwrite(box->data, 1, sent, stdout) != sent || fflush(stdout) != 0 || box->finished) {
    return FINISHED;
  }
  return fread(box->data, 1, wanted, stdin) == wanted ? SERVING : FINISHED;
}

static progress serve(const emulator *bochs) {
  progress state = SERVING;
  while (state == SERVING) {
    state = await_doorbell(bochs);
    if (state == SERVING) {
      state = answer(bochs->box);
    }
  }
  return state;
}

int main(int argc, char **argv) {
  const bool small = argc > 1 && strcmp(argv[1], "--small") == 0;
  g_autoptr(GError) error = NULL;
  g_autofree char *self = g_file_read_link("/proc/self/exe", &error);
  g_autofree char *guest_path = self ? g_strconcat(self, "-guest.img", NULL) : NULL;
  emulator bochs;
  if (!guest_path ||
      !emulator_start(&bochs, guest_path, small ? SMALL_MEMORY_MIB : MACHINE_MEMORY_MIB, &error)) {
    fprintf(stderr, "cannot start Bochs: %s\n", error->message);
    return 1;
  }
  const progress end = serve(&bochs);
  if (end == BOCHS_EXITED) {
    g_autofree char *cause = emulator_explain_exit(&bochs);
    fprintf(stderr, "Bochs stopped: %s\n", cause);
    return 1;
  }
  emulator_kill(&bochs);
  if (end == MAILBOX_DAMAGED) {
    fprintf(stderr, "the runner in Bochs was overwritten\n");
    return 1;
  }
  return 0;
}
