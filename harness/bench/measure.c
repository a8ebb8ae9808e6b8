#include "harness/bench/measure.h"

#include "harness/attempts/admission.h"
#include "harness/attempts/description.h"
#include "harness/bench/contest.h"
#include "harness/bench/count.h"
#include "harness/io/interrupt.h"

enum { MOST_COUNTED_ELEMENTS = 1 << 21 };

static void skip_if_unmeasurable(struct ledger *ledger, const struct problem *problem,
                                 const dataset *data) {
  const struct kernel *kernel = ledger->kernel;
  const struct site *site = kernel->site;
  const size_t elements = shape_elements(&problem->extents);
  const struct placement taken = placement_for(kernel, data, problem->placement);
  if (!elements) {
    ledger_skip(ledger, REASON_NOT_APPLICABLE, "the tensor is empty");
  } else if (taken.input != problem->placement.input || taken.output != problem->placement.output) {
    ledger_skip(ledger, REASON_NOT_APPLICABLE, "does not take this layout");
  } else if (problem->placement.offset &&
             kernel->row->claim.alignment > problem->types.input->bytes) {
    ledger_skip(ledger, REASON_NOT_APPLICABLE, "takes only aligned tensors");
  } else if (!site_is_emulated(site) && problem->placement.threads > 1 &&
             !site->hello.has_threads) {
    ledger_skip(ledger, REASON_UNAVAILABLE, "the target lacks libpthreadpool");
  } else if (site_is_emulated(site) && !site->target->count_unit) {
    ledger_skip(ledger, REASON_UNSUPPORTED,
                "emulated time is no throughput, and this target counts no instructions");
  } else if (site_is_emulated(site) && elements > MOST_COUNTED_ELEMENTS) {
    ledger_skip(ledger, REASON_NOT_APPLICABLE, "counting is limited to 2^21 elements");
  }
}

static void examine(trial_settings settings, const GPtrArray *family, const struct problem *problem,
                    bool timed, GPtrArray *results) {
  g_autoptr(dataset) data = problem_inputs(problem);
  g_autoptr(GPtrArray) ledgers = g_ptr_array_new_with_free_func((GDestroyNotify)ledger_free);
  EACH_POINTER(const struct kernel, kernel, family) {
    struct result *result = kernel_new_result(kernel, KIND_BENCH);
    describe_problem(result, name_of_input(problem), problem, true);
    result->sample = problem_hash(problem);
    struct ledger *ledger = ledger_open(settings, kernel, problem->op, result);
    g_ptr_array_add(ledgers, ledger);
    skip_if_unmeasurable(ledger, problem, data);
    ledger_try(ledger, problem, data, 0);
    if (may_be_measured(ledger) && site_is_emulated(kernel->site)) {
      count_instructions(ledger, problem, data);
    }
  }
  if (timed) {
    time_side_by_side(ledgers, problem, data);
  }
  EACH_POINTER(struct ledger, ledger, ledgers) {
    ledger->unfinished += interrupted();
    g_ptr_array_add(results, ledger_finish(ledger));
  }
}

void measure_kernels(trial_settings settings, const GPtrArray *family,
                     const struct problem *problem, GPtrArray *results) {
  examine(settings, family, problem, true, results);
}

void check_and_count_kernels(trial_settings settings, const GPtrArray *family,
                             const struct problem *problem, GPtrArray *results) {
  examine(settings, family, problem, false, results);
}
