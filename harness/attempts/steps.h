// Where a sweep's results go against a monotonic function, from one input to the next.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/problems/problem.h"

typedef struct {
  uint64_t count;
  double first, largest; // the lower input of the step at the lowest inputs, and of the largest
  double largest_ulp;
} sweep_steps;

void steps_merge(sweep_steps *total, const sweep_steps *more);

// Within a run of consecutive inputs of one sign. Inputs outside the claim's domain do not count.
sweep_steps steps_in_run(const dataset *run, const ulpb_claim *claim, const void *output);

// Between the runs of a whole sweep, of which `run` is one. Shards share out the runs, so this
// calls the kernel on both sides of each seam.
sweep_steps steps_at_seams(const struct kernel *kernel, const struct problem *run, int timeout);

void steps_report(const sweep_steps *steps, struct result *result);
