#include "harness/verify/workload.h"

#include "harness/io/interrupt.h"
#include "harness/io/progress.h"
#include "harness/verify/search.h"
#include "harness/verify/siblings.h"
#include "harness/verify/twins.h"
#include "reference/sweep/sweep.h"

// Rough costs, in elements, that keep the progress bar even.
enum { CALL_COST = 3000, SEARCH_COST = 1000000, EMULATION_FACTOR = 20, REPETITION_FACTOR = 8 };

enum { LEAST_LARGE_ELEMENTS = 1 << 22 };

enum { SWEEP_CHUNK = 1 << 15 }; // stays in the second-level cache

typedef struct {
  const planned *task;
  GPtrArray *ledgers;      // that share the task
  struct ledger *searcher; // or the one of them whose worst case is sought from there
  uint32_t first_bits;     // in a sweep
  bool is_shared_out;      // all but what runs alone is done
} job;

struct workload *workload_new(const verify_settings *settings) {
  struct workload *workload = g_new0(struct workload, 1);
  workload->settings = settings;
  workload->groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  workload->plans = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  workload->jobs = g_array_new(FALSE, FALSE, sizeof(job));
  return workload;
}

void workload_free(struct workload *workload) {
  g_ptr_array_unref(workload->groups);
  g_ptr_array_unref(workload->plans);
  g_array_unref(workload->jobs);
  g_free(workload);
}

GPtrArray *workload_new_group(struct workload *workload) {
  GPtrArray *ledgers = g_ptr_array_new_with_free_func((GDestroyNotify)ledger_free);
  g_ptr_array_add(workload->groups, ledgers);
  return ledgers;
}

void workload_add_plan(struct workload *workload, GPtrArray *ledgers, GArray *plan) {
  g_ptr_array_add(workload->plans, plan);
  for (guint i = 0; i < plan->len; i++) {
    const job next = {.task = &g_array_index(plan, planned, i), .ledgers = ledgers};
    g_array_append_val(workload->jobs, next);
  }
}

static const planned *keep(struct workload *workload, const struct problem *base) {
  GArray *only = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(planned)),
                                     &(planned){.problem = *base}, 1);
  g_ptr_array_add(workload->plans, only);
  return (const planned *)only->data;
}

void workload_add_sweep(struct workload *workload, GPtrArray *ledgers, const struct problem *base) {
  struct problem chunk = *base;
  chunk.is_sweep = true;
  const struct ledger *first = ledgers->pdata[0];
  chunk.extents = first->kernel->client ? (shape){2, {1, SWEEP_CHUNK}} : (shape){1, {SWEEP_CHUNK}};
  const planned *task = keep(workload, &chunk);
  for (uint64_t bits = 0; bits >> 8 * base->types.input->bytes == 0; bits += SWEEP_CHUNK) {
    g_array_append_vals(workload->jobs, &(job){task, ledgers, .first_bits = (uint32_t)bits}, 1);
  }
}

void workload_add_searches(struct workload *workload, GPtrArray *ledgers,
                           const struct problem *base) {
  const planned *start = keep(workload, base);
  for (guint i = 0; i < ledgers->len; i++) {
    g_array_append_vals(workload->jobs, &(job){start, ledgers, .searcher = ledgers->pdata[i]}, 1);
  }
}

depth workload_depth(const struct workload *workload, const struct ledger *ledger) {
  return (depth)(!site_is_emulated(ledger->kernel->site) + workload->settings->thorough);
}

bool workload_shares_out(const struct workload *workload, const struct ledger *ledger) {
  return shares_problems(ledger->kernel) && !workload->settings->thorough;
}

// An emulator would take hours over inputs that are not judged. The first run also checks the
// seams.
static bool is_idle_run(const job *next, const struct ledger *ledger) {
  return next->first_bits && only_f32(next->task->problem.types) &&
         site_is_emulated(ledger->kernel->site) &&
         is_outside_domain(&ledger->standard.claim, next->first_bits, SWEEP_CHUNK);
}

static bool is_left_to_sibling(const struct workload *workload, const job *next,
                               const struct ledger *ledger) {
  if (!workload_shares_out(workload, ledger)) {
    return false;
  }
  if (next->searcher || next->task->problem.is_sweep) {
    return !has_turn(ledger->kernel, next->first_bits / SWEEP_CHUNK);
  }
  return !has_share(ledger->kernel, next->task);
}

static bool applies_to(const struct workload *workload, const job *next,
                       const struct ledger *ledger) {
  return !is_idle_run(next, ledger) && !is_left_to_sibling(workload, next, ledger) &&
         (!next->task->is_huge || takes_huge_tensors(ledger->kernel)) &&
         (next->searcher ? next->searcher == ledger
                         : next->task->least <= workload_depth(workload, ledger));
}

static bool takes_part(const struct workload *workload, guint order, const struct ledger *ledger) {
  return order % workload->settings->shard_count == workload->settings->shard_index &&
         applies_to(workload, &g_array_index(workload->jobs, job, order), ledger);
}

static double cost_of(const job *next, const struct ledger *ledger) {
  const size_t factor = site_is_emulated(ledger->kernel->site) ? EMULATION_FACTOR : 1;
  const struct problem *problem = &next->task->problem;
  const size_t elements =
      shape_elements(&problem->extents) / (problem->period ? REPETITION_FACTOR : 1);
  return (double)(next->searcher ? SEARCH_COST : CALL_COST + factor * elements);
}

static bool is_large(const struct problem *problem) {
  return shape_elements(&problem->extents) >= LEAST_LARGE_ELEMENTS;
}

// Only one of these runs at a time: a race needs two processors, and a large tensor the memory.
static bool runs_alone(const job *next, const struct ledger *ledger) {
  const struct problem *problem = &next->task->problem;
  return !next->searcher && (problem->period || is_large(problem) ||
                             (problem->rounds && !site_is_emulated(ledger->kernel->site)));
}

// One backend at a time holds the memory for large problems.
static void hold_memory(struct workload *workload, struct site *site) {
  if (workload->holder && workload->holder != site) {
    site_hand_over(workload->holder, site);
  }
  workload->holder = site;
}

// To start with the backend that holds it saves handing it over once.
static guint first_of_holder(const struct workload *workload, const GPtrArray *ledgers) {
  EACH_POINTER(const struct ledger, ledger, ledgers) {
    if (ledger->kernel->site == workload->holder) {
      return ledger_index;
    }
  }
  return 0;
}

// A sweep fits the truth to samples of it, unless the truth is there already.
static dataset *inputs_of(const struct workload *workload, const struct problem *problem) {
  dataset *data = problem_inputs(problem);
  if (problem->is_sweep && workload->settings->thorough) {
    dataset_estimate(data);
  }
  return data;
}

static void run_job(struct workload *workload, guint order, bool alone) {
  const job *next = &g_array_index(workload->jobs, job, order);
  struct problem problem = next->task->problem;
  problem.first_bits = next->first_bits;
  g_autoptr(dataset) data = NULL;
  const guint first = alone ? first_of_holder(workload, next->ledgers) : 0;
  for (guint i = 0; i < next->ledgers->len && !interrupted(); i++) {
    struct ledger *ledger = next->ledgers->pdata[(first + i) % next->ledgers->len];
    if (!takes_part(workload, order, ledger) || runs_alone(next, ledger) != alone) {
      continue;
    }
    // A large tensor would only fail again, and more slowly.
    const bool is_spared = problem.period && ledger->failure && ledger->failure_order < order;
    if (next->searcher) {
      search_worst_case(ledger, &problem, workload_depth(workload, ledger), order);
    } else if (!is_spared && ledger_wants(ledger, order)) {
      if (alone && is_large(&problem)) {
        hold_memory(workload, ledger->kernel->site);
      }
      data = data ? data : inputs_of(workload, &problem);
      ledger_try(ledger, &problem, data, order);
    }
    g_mutex_lock(&ledger->lock);
    ledger->unfinished -= !interrupted(); // which may have cut the judging short
    g_mutex_unlock(&ledger->lock);
    progress_advance(cost_of(next, ledger));
  }
}

// In order, and each after all before it, so that what is spared does not depend on the threads.
// Called with the lock held.
static void run_alone_jobs(struct workload *workload) {
  if (workload->runs_alone_job) {
    return;
  }
  workload->runs_alone_job = true;
  while (workload->next_alone < workload->jobs->len &&
         g_array_index(workload->jobs, job, workload->next_alone).is_shared_out) {
    const guint order = workload->next_alone++;
    g_mutex_unlock(&workload->lock);
    run_job(workload, order, true);
    g_mutex_lock(&workload->lock);
  }
  workload->runs_alone_job = false;
}

static void *work_through(void *shared) {
  struct workload *workload = shared;
  g_mutex_lock(&workload->lock);
  while (!interrupted() && workload->next_job < workload->jobs->len) {
    const guint order = workload->next_job++;
    g_mutex_unlock(&workload->lock);
    run_job(workload, order, false);
    g_mutex_lock(&workload->lock);
    g_array_index(workload->jobs, job, order).is_shared_out = true;
    run_alone_jobs(workload);
  }
  g_mutex_unlock(&workload->lock);
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return NULL;
}

// Counts each ledger's jobs and sums their hashes, and returns the cost of all.
static double share_out(const struct workload *workload) {
  double total = 0;
  for (guint order = 0; order < workload->jobs->len; order++) {
    const job *next = &g_array_index(workload->jobs, job, order);
    for (guint i = 0; i < next->ledgers->len; i++) {
      struct ledger *ledger = next->ledgers->pdata[i];
      ledger->has_work |= applies_to(workload, next, ledger);
      if (takes_part(workload, order, ledger)) {
        ledger->unfinished++;
        ledger->result->sample +=
            next->searcher ? 0 : problem_hash(&next->task->problem) + next->first_bits;
        total += cost_of(next, ledger);
      }
    }
  }
  return total;
}

void workload_run(struct workload *workload, GPtrArray *results) {
  progress_start("verify", share_out(workload));
  g_autofree GThread **threads = g_new(GThread *, workload->settings->trials.jobs);
  for (int i = 0; i < workload->settings->trials.jobs; i++) {
    threads[i] = g_thread_new("verify", work_through, workload);
  }
  for (int i = 0; i < workload->settings->trials.jobs; i++) {
    g_thread_join(threads[i]);
  }
  hold_memory(workload, NULL);
  progress_finish();
  for (guint group = 0; group < workload->groups->len; group++) {
    const GPtrArray *ledgers = workload->groups->pdata[group];
    if (workload->settings->shard_count == 1) {
      note_twins(ledgers);
    }
    explain_failures(ledgers);
    for (guint i = 0; i < ledgers->len; i++) {
      struct ledger *ledger = ledgers->pdata[i];
      note_untried_vectors(ledger);
      if (ledger->has_work) { // even if none is in this shard, or the kernel would seem lost
        g_ptr_array_add(results, ledger_finish(ledger));
      }
    }
  }
}
