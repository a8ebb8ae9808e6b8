#include "harness/verify/remedy_trials.h"

#include "harness/io/interrupt.h"

// In elements.
#define MOST_COST 3e8
#define COST_OF_A_CALL 1e5
#define COST_OF_A_BOOT 1e7

void retrial_take_failure(retrial *all, const struct ledger *ledger, const struct kernel *kernel) {
  all->symptom = ledger->symptom;
  all->failing = (trial_case){.kernel = kernel, .problem = problem_copy(&ledger->failing)};
  // The plan that lent them may end first.
  all->failing.problem.params = ledger->failing.params ? intern(ledger->failing.params) : NULL;
}

void amend_kernel(amended_kernel *copy, const struct kernel *kernel, const ulpb_claim *claim) {
  *copy = (amended_kernel){.kernel = *kernel, .row = *kernel->row};
  copy->kernel.row = &copy->row;
  copy->row.claims = true;
  copy->row.claim = *claim;
}

bool inquiry_is_exhausted(const inquiry *q) { return q->cost > MOST_COST || interrupted(); }

symptom try_claim(inquiry *q, const trial_case *on, const ulpb_claim *claim) {
  if (inquiry_is_exhausted(q)) {
    return (symptom){.code = FAULT_HANG}; // for which there is no remedy
  }
  q->cost += COST_OF_A_CALL + (double)shape_elements(&on->problem.extents);
  if (!on->kernel) {
    return q->settings->try_saved(&on->problem, claim, q->settings->context);
  }
  amended_kernel copy;
  amend_kernel(&copy, on->kernel, claim);
  struct standard standard = standard_for(q->failed->standard.settings, claim);
  g_autoptr(dataset) data = problem_inputs(&on->problem);
  const outcome result = attempt(&copy.kernel, &standard, &on->problem, data, NO_WORST_CASE_WANTED);
  g_autoptr(GError) error = result.error;
  const bool reboots = is_misconduct(error) && !on->kernel->site->target->shares_memory;
  q->cost += reboots ? COST_OF_A_BOOT : 0;
  return symptom_of(&result, data);
}
