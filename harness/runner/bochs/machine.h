// What the launcher and the guest agree on. They trade bytes through a mailbox at the start of the
// guest's disk: the guest fills it and rings, and is held until the launcher has refilled it.
#pragma once

#include <stdint.h>

enum {
  MACHINE_MEMORY_MIB = 1024, // all that boot.S's one page directory can map
  SMALL_MEMORY_MIB = 128,    // Bochs takes a time to start that grows as the square of its memory
  MAILBOX_BYTES = 65536,     // the most that one DMA descriptor moves
  DOORBELL = 0x07,           // on Bochs's standard output, where its own messages are plain text
};

typedef struct {
  uint32_t sent;     // bytes in `data` for the harness
  uint32_t wanted;   // bytes from the harness that must then take their place
  uint32_t finished; // the runner has ended
  uint32_t padding;
  uint8_t data[MAILBOX_BYTES - 4 * sizeof(uint32_t)];
} mailbox;
