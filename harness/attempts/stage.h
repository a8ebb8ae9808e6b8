// Puts a problem's tensors in a runner's slots, calls a kernel on them, and checks its conduct.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/problems/problem.h"

// A tensor or the scratch, in its slot, with filler around it.
typedef struct {
  const char *name; // NULL if the slot is unused
  size_t offset, bytes;
  size_t element_bytes;
  view elements;
  uint8_t filler;
} region;

typedef struct {
  const kernel *subject;
  session *runner;
  dataset *data;
  int timeout;
  placement where;

  uint8_t output_filler;
  wire_request request;
  region regions[WIRE_SLOTS];

  const void *outputs[MAX_OUTPUTS]; // after stage_call, line by line
  void *gathered[WIRE_OPERANDS];
} stage;

// Refuses a problem that the claim rules out.
gboolean stage_set(stage *s, const kernel *subject, session *runner, dataset *data, placement where,
                   int timeout, GError **error);

// The same call again, but onto other earlier contents of the outputs and the scratch.
gboolean stage_set_again(stage *s, GError **error);

void stage_clear(stage *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stage, stage_clear)

// One checked call. Set the stage again before another.
gboolean stage_call(stage *s, GError **error);

// Whether the kernel left this element of an output as it found it.
bool stage_left_unwritten(const stage *s, size_t output, size_t index);

// Unchecked calls, back to back. The first use sends the tensors; later ones find them there, as do
// those of other stages with the same session, dataset and placement.
gboolean stage_time(stage *s, uint64_t calls, uint64_t *nanoseconds, GError **error);

// For stage_time, a copy that moves as many bytes as a kernel does. It needs a session to itself.
void stage_set_copy(stage *s, const kernel *beside, session *runner, dataset *data, size_t threads,
                    int timeout);
