// The verifying that one command does, spread over threads.
#pragma once

#include "harness/attempts/ledger.h"
#include "harness/verify/plan.h"

typedef struct {
  trial_settings trials;
  unsigned shard_index, shard_count; // from 0; at least 1
  bool exhaustive, thorough, quick;
  size_t sample;        // unless 0, one in so many of the generated problems is tried
  bool sweeps_emulated; // even over 32 bits
} verify_settings;

struct workload {
  const verify_settings *settings;
  GPtrArray *groups; // arrays of the ledgers that share problems, and so their truth
  GPtrArray *plans;
  GArray *jobs;

  GMutex lock;
  guint next_job, next_alone;
  bool runs_alone_job;
  struct site *holder; // whose idle sessions hold a large problem's memory; or NULL
};

struct workload *workload_new(const verify_settings *settings);
void workload_free(struct workload *workload);
typedef struct workload owned_workload;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_workload, workload_free)

// An empty array of ledgers, which the workload owns.
GPtrArray *workload_new_group(struct workload *workload);

// Takes the plan.
void workload_add_plan(struct workload *workload, GPtrArray *ledgers, GArray *plan);
void workload_add_sweep(struct workload *workload, GPtrArray *ledgers, const struct problem *base);
void workload_add_searches(struct workload *workload, GPtrArray *ledgers,
                           const struct problem *base);

// Of the generated problems that a kernel gets.
depth workload_depth(const struct workload *workload, const struct ledger *ledger);

// Whether it gets only a share of those, and its siblings the rest.
bool workload_shares_out(const struct workload *workload, const struct ledger *ledger);

static inline bool takes_huge_tensors(const struct kernel *kernel) {
  return kernel->site->target->shares_memory && !site_is_emulated(kernel->site);
}

// Does the work, and appends each ledger's result.
void workload_run(struct workload *workload, GPtrArray *results);
