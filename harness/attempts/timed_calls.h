// Calls a staged kernel back to back, on an input that keeps changing, and judges what it wrote.
#pragma once

#include "harness/attempts/appraisal.h"
#include "harness/attempts/stage.h"

typedef struct {
  uint64_t calls;
  double
      call_seconds; // a guess, which decides how many calls go between readings of the clock; or 0
} batch;

// Sets *seconds to the time of the whole batch. The first use sends the tensors; later ones find
// them there, as do those of other stages with the same session, dataset and placement.
gboolean time_batch(stage *s, batch calls, double *seconds, GError **error);

// Makes such calls, and fails if the last one's outputs are wrong for the input that it had.
gboolean judge_batch(stage *s, struct standard *standard, batch calls, GError **error);

// Makes the problem's timed calls in ever longer batches, and judges each.
gboolean judge_timed_calls(stage *s, struct standard *standard, const struct problem *problem,
                           GError **error);

// What runs in one call, which is judged too. The stage's session is the counter's. The total is
// less what the runner takes to make no call.
call_profile *profile_call(stage *s, struct counter *counter, struct standard *standard,
                           GError **error);

// For time_batch, a copy that moves as many bytes as a kernel does. It needs a session to itself.
void stage_set_copy(stage *s, const struct kernel *beside, struct session *session, dataset *data,
                    size_t threads, int timeout);
