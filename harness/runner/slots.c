#include "harness/runner/slots.h"

#include "harness/runner/platform.h"
#include "harness/runner/serve.h"

typedef struct {
  uint8_t *memory;
  uint64_t bytes;
  uint64_t shared_offset;
  bool end_is_readable;
} slot;

static slot slots[WIRE_SLOTS];

uint8_t *slot_memory(uint32_t index) { return slots[index].memory; }

static void set_end_readable(slot *s, bool readable) {
  if (s->end_is_readable != readable) {
    platform_allow_reading(s->memory + s->bytes, readable);
    s->end_is_readable = readable;
  }
}

// Linux maps 64 KiB of shared pages when one is read, but only that one when it is written. A
// window of a gigabyte has strides through memory that is never touched.
static void map_pages_by_reading(const uint8_t *window, uint64_t bytes) {
  for (size_t at = 0; bytes < 1 << 30 && at < bytes; at += WIRE_PAGE) {
    (void)*(const volatile uint8_t *)(window + at);
  }
}

void slots_receive(const wire_request *request) {
  for (int i = 0; i < WIRE_SLOTS; i++) {
    const wire_slot *wanted = &request->slots[i];
    if (wanted->bytes != slots[i].bytes || wanted->shared_offset != slots[i].shared_offset) {
      if (slots[i].memory) {
        set_end_readable(&slots[i], false);
        platform_unmap(slots[i].memory, (size_t)slots[i].bytes);
      }
      slots[i] = (slot){
          .memory = runner_map(wanted->bytes, request->shared ? &wanted->shared_offset : NULL),
          .bytes = wanted->bytes,
          .shared_offset = wanted->shared_offset};
    }
    set_end_readable(&slots[i], wanted->end_is_readable);
    if (wanted->send && !request->shared) {
      platform_read(slots[i].memory + wanted->window_start, (size_t)wanted->window_bytes);
    } else if (wanted->send && request->command == WIRE_RUN) {
      map_pages_by_reading(slots[i].memory + wanted->window_start, wanted->window_bytes);
    }
  }
}

void slots_send(const wire_request *request) {
  for (int i = 0; i < WIRE_SLOTS; i++) {
    const wire_slot *wanted = &request->slots[i];
    if (wanted->fetch && !request->shared) {
      platform_write(slots[i].memory + wanted->window_start, (size_t)wanted->window_bytes);
    }
  }
}

void slots_locate(uintptr_t address, wire_reply *reply) {
  for (int i = 0; i < WIRE_SLOTS; i++) {
    const int64_t offset = (intptr_t)(address - (uintptr_t)slots[i].memory);
    if (slots[i].memory && offset >= -WIRE_PAGE && offset < (int64_t)slots[i].bytes + WIRE_PAGE) {
      reply->fault_slot = i;
      reply->fault_offset = offset;
    }
  }
}
