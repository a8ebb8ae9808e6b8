#include "harness/verify/workload.h"

#include "harness/io/progress.h"
#include "harness/verify/search.h"

// Rough costs, in elements, that keep the progress bar even.
enum { CALL_COST = 3000, SEARCH_COST = 1000000, EMULATION_FACTOR = 20 };

typedef struct {
  const planned *task;
  GPtrArray *books; // that share the task, or
  ledger *searcher; // the one whose worst case is sought from there
} job;

workload *workload_new(const options *given) {
  workload *work = g_new0(workload, 1);
  work->given = given;
  work->groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  work->plans = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  work->jobs = g_array_new(FALSE, FALSE, sizeof(job));
  return work;
}

void workload_free(workload *work) {
  g_ptr_array_unref(work->groups);
  g_ptr_array_unref(work->plans);
  g_array_unref(work->jobs);
  g_free(work);
}

GPtrArray *workload_new_group(workload *work) {
  GPtrArray *books = g_ptr_array_new_with_free_func((GDestroyNotify)ledger_free);
  g_ptr_array_add(work->groups, books);
  return books;
}

void workload_add_plan(workload *work, GPtrArray *books, GArray *plan) {
  g_ptr_array_add(work->plans, plan);
  for (guint i = 0; i < plan->len; i++) {
    const job next = {.task = &g_array_index(plan, planned, i), .books = books};
    g_array_append_val(work->jobs, next);
  }
}

void workload_add_searches(workload *work, GPtrArray *books, const problem *base) {
  GArray *start =
      g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(planned)), &(planned){.what = *base}, 1);
  g_ptr_array_add(work->plans, start);
  for (guint i = 0; i < books->len; i++) {
    const job next = {.task = (planned *)start->data, .searcher = books->pdata[i]};
    g_array_append_val(work->jobs, next);
  }
}

static depth depth_for(const workload *work, const ledger *book) {
  return (depth)(!site_is_emulated(book->subject->place) + work->given->thorough);
}

static bool takes_part(const workload *work, const job *next, const ledger *book) {
  return next->task->least <= depth_for(work, book);
}

static double cost_of(const workload *work, const job *next) {
  double cost = next->searcher ? SEARCH_COST : 0;
  for (guint i = 0; next->books && i < next->books->len; i++) {
    const ledger *book = next->books->pdata[i];
    const size_t factor = site_is_emulated(book->subject->place) ? EMULATION_FACTOR : 1;
    if (takes_part(work, next, book)) {
      cost += (double)(CALL_COST + factor * shape_elements(&next->task->what.extents));
    }
  }
  return cost;
}

static void run_job(const workload *work, const job *next, size_t order) {
  const problem *which = &next->task->what;
  if (next->searcher) {
    search_worst_case(next->searcher, which, depth_for(work, next->searcher), order,
                      work->given->timeout);
    return;
  }
  g_autoptr(dataset) data = NULL;
  for (guint i = 0; i < next->books->len; i++) {
    ledger *book = next->books->pdata[i];
    if (takes_part(work, next, book) && ledger_wants(book, order)) {
      if (!data) {
        data = problem_inputs(which);
        dataset_estimate(data);
      }
      ledger_try(book, which, data, order, work->given->timeout);
    }
  }
}

static void *work_through(void *shared) {
  workload *work = shared;
  for (guint order = 0; (order = g_atomic_int_add(&work->next_job, 1)) < work->jobs->len;) {
    const job *next = &g_array_index(work->jobs, job, order);
    run_job(work, next, order);
    progress_advance(cost_of(work, next));
  }
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return NULL;
}

void workload_run(workload *work, json_t *results) {
  double total = 0;
  for (guint i = 0; i < work->jobs->len; i++) {
    total += cost_of(work, &g_array_index(work->jobs, job, i));
  }
  progress_start("verify", total);
  g_autofree GThread **threads = g_new(GThread *, work->given->jobs);
  for (int i = 0; i < work->given->jobs; i++) {
    threads[i] = g_thread_new("verify", work_through, work);
  }
  for (int i = 0; i < work->given->jobs; i++) {
    g_thread_join(threads[i]);
  }
  progress_finish();
  for (guint group = 0; group < work->groups->len; group++) {
    const GPtrArray *books = work->groups->pdata[group];
    for (guint i = 0; i < books->len; i++) {
      json_array_append_new(results, ledger_close(books->pdata[i]));
    }
  }
}
