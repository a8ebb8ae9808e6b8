// Runs an operation of one input that has steps for rows of f32, f16 and bf16, and for columns of
// f32. Whatever those cannot take is staged.
#pragma once

#include "backends/layout/staging.h"

typedef struct {
  bool direct; // the lines are rows that the steps of their type can take
  size_t scratch_per_thread;
} typed_plan;

// A 16-bit row needs a whole vector, which a thread's share of it might not have.
static inline typed_plan plan_typed_rows(const ulpb_call *call, size_t *scratch_bytes) {
  const size_t length = axis_length(call);
  const bool direct =
      has_contiguous_lines(call) && (call->inputs[0]->type == ULPB_F32 ||
                                     (length >= v_lanes() && !is_worth_sharing_line(call, length)));
  return (typed_plan){.direct = direct,
                      .scratch_per_thread = direct ? 0 : ask_for_staging(call, 1, scratch_bytes)};
}

typedef struct {
  typed_plan plan;
  const row_operation *own_type, *f32;
  finish_function *finish; // as run_staged's
} typed_job;

static void run_typed_part(const void *context, const ulpb_call *call) {
  const typed_job *job = context;
  if (!(job->plan.direct || job->own_type == job->f32) || !run_rows(job->own_type, call)) {
    run_staged(job->f32, call, job->plan.scratch_per_thread, job->finish);
  }
}

INLINE void run_typed_rows(const ulpb_call *call, const typed_job *job) {
  run_in_parts(call, call->axis,
               (part_job){.run = run_typed_part,
                          .context = job,
                          .scratch_per_thread = job->plan.scratch_per_thread});
}
