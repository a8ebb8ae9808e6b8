// Puts a problem's tensors in a runner's slots, calls a kernel on them, and checks its conduct.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/problems/problem.h"

// A tensor or the scratch, in its slot, with filler around it.
typedef struct {
  const char *name; // NULL if the slot is unused
  size_t offset, bytes;
  size_t element_bytes;
  size_t overread; // bytes after it that the kernel may read
  view elements;
  uint8_t filler; // around and between the elements
} region;

// Which kind of tensor has the guard page after it that a kernel touched.
typedef enum { OVERRUN_NONE, OVERRUN_INPUT, OVERRUN_OUTPUT } overrun;

typedef struct {
  const struct kernel *kernel;
  struct session *session;
  dataset *data;
  int timeout;
  struct placement placement;
  bool forbids_only_writes; // outputs end at a page that can be read, and not written

  wire_request request;
  region regions[WIRE_SLOTS];

  const void *outputs[MAX_OUTPUTS]; // after stage_call, line by line
  void *gathered[WIRE_OPERANDS];
  bool ran_at_once; // some of the last call's tasks did
  overrun overrun;
} stage;

// Refuses a problem that the claim rules out.
gboolean stage_set(stage *s, const struct kernel *kernel, struct session *session, dataset *data,
                   struct placement placement, int timeout, GError **error);

// The same call again, with these earlier contents of the outputs and the scratch.
gboolean stage_set_again(stage *s, filler contents, GError **error);

void stage_clear(stage *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stage, stage_clear)

// One checked call. Set the stage again before another.
gboolean stage_call(stage *s, GError **error);

// Whether the kernel left this element of an output as it found it.
bool stage_left_unwritten(const stage *s, size_t output, size_t index);

// For other requests than that call: has the kernel prepare, and sends a request in time for it.
gboolean stage_prepare(stage *s, GError **error);
gboolean stage_exchange(stage *s, wire_request *request, wire_reply *reply, GError **error);

// A copy of the outputs of the last call, and whether they are the same as such a copy.
GBytes *stage_copy_outputs(const stage *s);
bool stage_has_outputs(const stage *s, GBytes *copy);
