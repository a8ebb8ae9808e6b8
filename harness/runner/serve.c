#include "harness/runner/serve.h"

#include "harness/runner/calls.h"
#include "harness/runner/cpu.h"
#include "harness/runner/library.h"
#include "harness/runner/load.h"
#include "harness/runner/platform.h"
#include "harness/runner/slots.h"

static uint32_t usual_float_mode;

void runner_append(char *buffer, size_t capacity, const char *text) {
  size_t length = 0;
  while (buffer[length]) {
    length++;
  }
  while (text && *text && length + 1 < capacity) {
    buffer[length++] = *text++;
  }
  buffer[length] = '\0';
}

// Only the harness judges a deadline, since only it can leave out the time that both were stopped.
// The watch starts later, because its signal would wake a kernel that sleeps.
void runner_watch_harness(const wire_request *request) {
  if (!request->shared) {
    platform_watch_harness(request->deadline_seconds + WIRE_TRANSIT_SECONDS + 2);
  }
}

void runner_reply(wire_reply message, const char *text) {
  message.mark = WIRE_REPLY_MARK;
  message.own_threads = platform_has_own_threads();
  message.clobbered = cpu_clobbered;
  message.changed_mode = cpu_float_mode() != usual_float_mode;
  cpu_clobbered = 0;
  cpu_set_float_mode(usual_float_mode);
  runner_append(message.text, sizeof message.text, text);
  platform_watch_harness(0);
  platform_write(&message, sizeof message);
}

void runner_report_fault(int signal, uintptr_t address) {
  wire_reply message = {
      .mark = WIRE_REPLY_MARK, .status = WIRE_FAULT, .value = (uint64_t)signal, .fault_slot = -1};
  slots_locate(address, &message);
  platform_write(&message, sizeof message);
  platform_exit();
}

uint8_t *runner_map(uint64_t bytes, const uint64_t *shared_offset) {
  uint8_t *memory = bytes < SIZE_MAX / 2 ? platform_map((size_t)bytes, shared_offset) : NULL;
  if (!memory) {
    runner_reply((wire_reply){.status = WIRE_UNAVAILABLE}, "the target has too little memory");
    platform_exit();
  }
  return memory;
}

void runner_serve(void) {
  wire_hello hello = {.opens_files = LIBRARY_OPENS_FILES};
  __builtin_memcpy(hello.greeting, WIRE_GREETING, sizeof hello.greeting);
  platform_describe(&hello);
  hello.has_threads = platform_parallel_for(1, NULL, NULL, 0);
  usual_float_mode = cpu_float_mode();
  platform_write(&hello, sizeof hello);
  for (;;) {
    wire_request request;
    platform_read(&request, sizeof request);
    if (request.command == WIRE_LOAD_PATH || request.command == WIRE_LOAD_IMAGE) {
      load_library(&request);
    } else {
      call_kernel(&request);
    }
  }
}
