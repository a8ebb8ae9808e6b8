// The guest's end of the byte stream to the harness.
#include "harness/runner/platform.h"

#include "harness/runner/bochs/disk.h"
#include "harness/runner/bochs/machine.h"
#include "harness/runner/bochs/ports.h"

enum { STANDARD_OUTPUT_PORT = 0xe9 };

static _Alignas(MAILBOX_BYTES) mailbox box;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// Bochs's standard output is a pipe that holds one write, and the launcher reads no further until
// it has answered the doorbell. So the second byte fills the pipe, and on the third Bochs sleeps.
static void ring_and_wait(void) {
  port_write8(STANDARD_OUTPUT_PORT, DOORBELL);
  port_write8(STANDARD_OUTPUT_PORT, ' ');
  port_write8(STANDARD_OUTPUT_PORT, ' ');
}

// Sends what has been written, and leaves `wanted` bytes from the harness in its place.
static void exchange(size_t wanted) {
  box.wanted = (uint32_t)wanted;
  disk_write(&box, offsetof(mailbox, data) + box.sent);
  ring_and_wait();
  if (wanted) {
    disk_read(&box, offsetof(mailbox, data) + wanted);
  }
  box.sent = 0;
}

void platform_read(void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const size_t part = smaller(bytes - done, sizeof box.data);
    exchange(part);
    __builtin_memcpy((uint8_t *)data + done, box.data, part);
    done += part;
  }
}

// Holding bytes back is safe: after a reply, the runner reads or exits before it runs a kernel.
void platform_write(const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    if (box.sent == sizeof box.data) {
      exchange(0);
    }
    const size_t part = smaller(bytes - done, sizeof box.data - box.sent);
    __builtin_memcpy(box.data + box.sent, (const uint8_t *)data + done, part);
    box.sent += (uint32_t)part;
    done += part;
  }
}

void platform_exit(void) {
  box.finished = 1;
  for (;;) {
    exchange(0);
  }
}
