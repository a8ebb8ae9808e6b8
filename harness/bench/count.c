#include "harness/bench/count.h"

#include <inttypes.h>

#include "harness/attempts/timed_calls.h"
#include "harness/bench/contest.h"
#include "harness/bench/disassembly.h"
#include "harness/bench/hottest_loop.h"
#include "harness/errors.h"

// Logging slows a kernel with short blocks down many times.
enum { TIMEOUT_FACTOR = 4, LEAST_ELEMENTS_PER_SECOND = 2000 };

// Libraries are loaded at multiples of this, so the rest of an address is as in their files.
enum { PAGE_BYTES = 4096 };

static call_profile *profile_in(struct counter *counter, struct ledger *ledger,
                                const struct problem *problem, dataset *data, GError **error) {
  const double timeout = (double)ledger->standard.settings.timeout * TIMEOUT_FACTOR +
                         (double)shape_elements(&problem->extents) / LEAST_ELEMENTS_PER_SECOND;
  g_auto(stage) staged = {0};
  return stage_set(&staged, ledger->kernel, counter_session(counter), data, problem->placement,
                   (int)MIN(timeout, G_MAXINT), error)
             ? profile_call(&staged, counter, &ledger->standard, error)
             : NULL;
}

static call_profile *profile_kernel(struct ledger *ledger, const struct problem *problem,
                                    dataset *data, bool steps, GError **error) {
  struct site *site = ledger->kernel->site;
  struct counter *counter = site_borrow_counter(site, steps, error);
  call_profile *profile = counter ? profile_in(counter, ledger, problem, data, error) : NULL;
  if (profile && !steps) {
    site_give_back_counter(site, counter);
  } else if (counter) {
    counter_close(counter);
  }
  return profile;
}

static void list_loop(const architecture *arch, const call_profile *profile,
                      struct result *result) {
  g_autoptr(GPtrArray) loop = hottest_loop(profile);
  if (!loop->len) {
    add_text(result->notes, "the counted call ran no loop");
    return;
  }
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) texts = disassemble(arch, loop, &error);
  if (error) {
    add_text(result->notes,
             "its loop is shown as bytes, since " DISASSEMBLER
             " is missing or broken (%s); install Debian's llvm-19",
             error->message);
  }
  uint64_t end = 0;
  EACH_POINTER(const profiled_instruction, each, loop) {
    const struct loop_line listed = {
        .address = intern_format("%03" PRIx64, each->code.address % PAGE_BYTES),
        .count = each->count,
        .instruction = intern(texts[each_index]),
        .after_gap = each_index && each->code.address != end};
    g_array_append_val(result->counting.hottest_loop, listed);
    end = each->code.address + each->code.size;
  }
}

void count_instructions(struct ledger *ledger, const struct problem *problem, dataset *data) {
  const struct target *target = ledger->kernel->site->target;
  GError *error = NULL;
  g_autoptr(call_profile) profile = profile_kernel(ledger, problem, data, false, &error);
  if (profile && profile->met_fault) {
    profile_free(profile);
    profile = profile_kernel(ledger, problem, data, true, &error);
  }
  if (!profile) {
    if (error->code == FAULT_HANG) { // the log may be to blame: the same call returned without it
      error->code = ERROR_UNAVAILABLE;
      g_prefix_error(&error, "needs a longer --timeout to be counted: it ");
    }
    note_timed_failure(ledger, error, problem, 1);
    return;
  }
  struct result *result = ledger->result;
  result->counting.unit = target->count_unit;
  result->counting.count = (int64_t)profile->count;
  result->counting.per_element = (double)profile->count / (double)shape_elements(&problem->extents);
  if (profile->count_on_other_threads) {
    add_text(result->notes,
             "its count includes the library's own threads, whose waiting varies from run to run");
  }
  if (ledger->standard.settings.lists_loops) {
    list_loop(target->arch, profile, result);
  }
}
