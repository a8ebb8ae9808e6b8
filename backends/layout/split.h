// Parts of a call, as calls of their own: for threads, and for the blocks of a blocked layout.
#pragma once

#include "backends/isa.h"
#include "backends/layout/nest.h"

typedef struct {
  ulpb_call call;
  ulpb_tensor tensors[MAX_OPERANDS];
  const ulpb_tensor *operands[MAX_OPERANDS];
} part_call;

// Restricts every operand to `count` indices from `start` on. A part that lies within one block is
// no longer blocked.
void slice_call(part_call *part, const ulpb_call *call, uint32_t dimension, size_t start,
                size_t count) PER_ISA(slice_call);

// Fewer elements are done before a second thread has woken.
static inline bool is_worth_sharing(const ulpb_call *call, size_t elements) {
  return ISA_HAS_THREADS && call->threads > 1 && elements >= 16384;
}

// The threads that share one line meet after each pass, which can take microseconds.
static inline bool is_worth_sharing_line(const ulpb_call *call, size_t length) {
  return is_worth_sharing(call, length / 4);
}

// The size of each of `parts` pieces of `count`, a multiple of the power of two `grain`.
static inline size_t piece_size(size_t count, size_t parts, size_t grain) {
  return ((count + parts - 1) / parts + grain - 1) & -grain;
}

typedef void part_function(const void *context, const ulpb_call *part);

// What to do with each part. A part has one thread, and its own piece of the scratch.
typedef struct {
  part_function *run;
  const void *context;
  size_t scratch_per_thread;
} part_job;

// These run the job on a part per thread, or on the whole call if it cannot be split. The first
// splits any dimension but `axis`. The second keeps dense rows dense.
void split_any_layout(const ulpb_call *call, uint32_t axis, part_job job) PER_ISA(split_any_layout);
void split_dense_rows(const ulpb_call *call, part_job job) PER_ISA(split_dense_rows);

// With one thread, these two are a direct call.
INLINE void run_in_parts(const ulpb_call *call, uint32_t axis, part_job job) {
  if (ISA_HAS_THREADS && call->threads > 1) {
    split_any_layout(call, axis, job);
  } else {
    job.run(job.context, call);
  }
}

INLINE void run_dense_in_parts(const ulpb_call *call, part_job job) {
  if (ISA_HAS_THREADS && call->threads > 1) {
    split_dense_rows(call, job);
  } else {
    job.run(job.context, call);
  }
}
