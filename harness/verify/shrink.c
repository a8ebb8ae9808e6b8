#include "harness/verify/shrink.h"

#include <math.h>

#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "harness/verify/shrink_inputs.h"

// While shrinking, an error must stay this many times its bound, or the square root of what it was.
#define CLEAR_EXCESS 4.0

enum { SHRINKING_ROUNDS = 12 }; // calls for each try, in which a likely race will show

static bool fails_after_other_calls(shrinker *s) {
  const size_t length = shape_extent(&s->best.extents, s->best.axis);
  const size_t lengths[] = {length, 1, 2, 3, 7, 8, 16, 64, 128, length + 3, 1000};
  for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
    if (lengths[i] <= 1000 && TRY_WITH(s, after, lengths[i])) {
      return true;
    }
  }
  return TRY_WITH(s, prior, PRIOR_SAME_SHAPE) || TRY_WITH(s, prior, PRIOR_RESHAPED);
}

// A wrong value that a fresh process does not give comes of earlier calls: find one that will do.
static bool reproduce(shrinker *s) {
  site_rest(s->ledger->kernel->site);
  s->best.prior = PRIOR_NONE;
  if (s->code != FAULT_INCONSISTENT && TRY_WITH(s, after, 0)) {
    s->least_excess = MIN(sqrt(MAX(share_of_bound(&s->culprit), 1)), CLEAR_EXCESS);
    return true;
  }
  if (s->code == FAULT_RACE) {
    return false;
  }
  s->code = s->code >= FAULT_SPECIAL_VALUE ? FAULT_HISTORY : s->code;
  return fails_after_other_calls(s);
}

static bool try_position(shrinker *s, bool at_start, size_t gap, size_t skew) {
  struct placement placement = s->best.placement;
  placement.at_start = at_start;
  placement.gap = gap;
  placement.offset = 0;
  placement.skew = skew;
  return TRY_WITH(s, placement, placement);
}

// Alignment matters if tensors that start on a page come out right. They are then placed from the
// start, where a shorter length keeps their alignment.
static bool needs_misalignment(shrinker *s) {
  const bool needs_guard_page = s->code == FAULT_OUT_OF_BOUNDS && !s->best.placement.at_start;
  if (needs_guard_page || try_position(s, true, 0, 0) || !s->last_passed) {
    (void)(try_position(s, false, 0, 0) || try_position(s, true, 0, 0));
    return false;
  }
  for (size_t shift = 1; shift < 16; shift++) {
    if (try_position(s, true, shift, 0) || try_position(s, true, 0, shift)) {
      break;
    }
  }
  return true;
}

// Whether the failure went away, and did not merely change or fade, without a circumstance.
#define NEEDS(s, field, without) (!TRY_WITH(s, field, without) && (s)->last_passed)

static void shrink_threads(shrinker *s) {
  for (size_t threads = 2; threads < s->best.placement.threads; threads += (threads + 1) / 2) {
    TRY_WITH(s, placement.threads, threads);
  }
}

// Drops each circumstance that the failure can do without, and lists the others.
static void simplify_circumstances(shrinker *s, GStrvBuilder *needs) {
  const struct placement was = s->best.placement;
  if (was.threads > 1 && NEEDS(s, placement.threads, 0)) {
    shrink_threads(s);
    g_strv_builder_add(needs, "with threads");
  }
  if (s->code != FAULT_RACE && s->best.rounds && !s->ledger->failure_may_vary &&
      NEEDS(s, rounds, 0)) {
    g_strv_builder_add(needs, "when its tasks run at once");
  }
  if (s->best.timed_calls && NEEDS(s, timed_calls, 0)) {
    g_strv_builder_add(needs, "after many like calls");
  }
  if (was.in_place && NEEDS(s, placement.in_place, 0)) {
    g_strv_builder_add(needs, "in place");
  }
  if (was.far_apart && NEEDS(s, placement.far_apart, false)) {
    g_strv_builder_add(needs, "where offsets do not fit in 32 bits");
  }
  bool needs_strides = was.input && NEEDS(s, placement.input, LAYOUT_DENSE);
  needs_strides |= was.output && NEEDS(s, placement.output, LAYOUT_DENSE);
  for (size_t side = 0; side < G_N_ELEMENTS(was.sliced); side++) {
    needs_strides |= was.sliced[side] && NEEDS(s, placement.sliced[side], 0);
  }
  if (needs_strides) {
    g_strv_builder_add(needs, "on data that is not dense");
  }
  if (needs_misalignment(s)) {
    g_strv_builder_add(needs, "at some alignments");
  }
  if (s->best.params && !s->best.op->usual_params && s->best.source && NEEDS(s, params, NULL)) {
    g_strv_builder_add(needs, "with parameters");
  }
  if (was.contents) {
    TRY_WITH(s, placement.contents, FILLER_LOW);
  }
  if (s->best.twice) {
    TRY_WITH(s, twice, false);
  }
}

// A kernel with threads of its own needs no rounds if it fails in every one of a dozen calls.
static void drop_needless_rounds(shrinker *s) {
  const size_t rounds = s->best.rounds;
  bool always_fails = s->ledger->failure_may_vary;
  for (int call = 0; always_fails && call < SHRINKING_ROUNDS; call++) {
    always_fails = TRY_WITH(s, rounds, 0) && s->code != FAULT_RACE;
  }
  s->best.rounds = always_fails ? 0 : rounds;
}

// The client's process cannot be started anew.
static const char *when_right(const struct ledger *ledger) {
  return ledger->kernel->client ? "at other times" : "in a fresh process";
}

// False if it no longer fails.
static bool restate(shrinker *s) {
  struct ledger *ledger = s->ledger;
  site_rest(ledger->kernel->site);
  g_autoptr(dataset) data = problem_inputs(&s->best);
  outcome result = shrinker_run(s, &s->best, data);
  if (!is_fault(result.error)) {
    g_clear_error(&result.error);
    return false;
  }
  if (s->code == FAULT_HISTORY && result.error->code != FAULT_HISTORY) {
    result.error->code = FAULT_HISTORY;
    g_prefix_error(&result.error, "is right %s, but after another call it ", when_right(ledger));
  }
  ledger_restate_failure(ledger, &s->best, data, &result);
  return true;
}

// Each try would take the whole timeout, so the input is only written out.
static void show_hanging_input(struct ledger *ledger) {
  const size_t count = shape_elements(&ledger->failing.extents);
  if (count && count <= MOST_SHOWN_VALUES) {
    g_autoptr(dataset) data = problem_inputs(&ledger->failing);
    g_auto(owned_problem) spelt = problem_spelt_out(&ledger->failing, data, SIZE_MAX);
    ledger_restate_failure(ledger, &spelt, data,
                           &(outcome){.error = g_error_copy(ledger->failure)});
  }
}

GStrv shrink_failure(struct ledger *ledger) {
  if (ledger->failure->code == FAULT_HANG) {
    show_hanging_input(ledger);
    return g_new0(char *, 1);
  }
  shrinker s = {ledger, ledger->failure->code, problem_copy(&ledger->failing), .tries = 0};
  if (s.code == FAULT_RACE || ledger->failure_may_vary) {
    s.best.rounds = MAX(s.best.rounds, SHRINKING_ROUNDS);
  }
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  bool is_restated = false;
  if (reproduce(&s)) {
    simplify_circumstances(&s, builder);
    shrink_inputs(&s, builder);
    drop_needless_rounds(&s);
    is_restated = restate(&s);
  } else if (s.code == FAULT_HISTORY && ledger->failure->code != FAULT_HISTORY && !interrupted()) {
    g_prefix_error(&ledger->failure, "is right %s, but after other calls it ", when_right(ledger));
    ledger->failure->code = FAULT_HISTORY;
    ledger->result->failure.kind = fault_name(ledger->failure);
  }
  ledger->symptom.code = (error_code)ledger->failure->code;
  problem_clear(&s.best);
  return is_restated ? g_strv_builder_end(builder) : g_new0(char *, 1);
}
