#include "harness/bench/contest.h"

#include "harness/attempts/timed_calls.h"
#include "harness/bench/timer.h"
#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "reports/statistics.h"

enum { MOST_ROUNDS = 15, LEAST_ROUNDS = 5 };
#define ROUND_SECONDS 1e-3
#define SLOW_CALL_SECONDS 0.02 // no cache holds such a problem, and it needs no warming

// Up to this size, a kernel's outputs are judged before the rounds as well as after them.
enum { MOST_TWICE_JUDGED_ELEMENTS = 1 << 18 };

typedef struct {
  struct ledger *ledger; // for the copy, that of a kernel beside it
  stage staged;
  double call_seconds; // as last seen
} contender;

typedef struct {
  const struct problem *problem;
  dataset *data;
  GArray *contenders;   // the copy is the last
  GHashTable *sessions; // by site: kernels of one backend share their tensors
  struct session *copier;
  struct site *copier_site;
} contest;

bool may_be_measured(const struct ledger *ledger) {
  return ledger->problems && (!ledger->failure || ledger->kernel->is_peer) && !ledger->obstacle &&
         ledger->stopped_at == SIZE_MAX && !interrupted();
}

void note_timed_failure(struct ledger *ledger, GError *error, const struct problem *problem,
                        size_t calls) {
  struct problem timed = *problem;
  timed.timed_calls = calls;
  ledger_note(ledger, error, &timed, 0);
  ledger->stopped_at = 0;
}

// A peer's idle threads spin for up to 0.2 s, on the cores that the next contender needs. Telling
// them to sleep would slow the peer itself, so its process is stopped between its turns.
static void suspend(const contender *which, bool suspended) {
  const struct session *session = which->staged.session;
  if (session->has_own_threads && session->channel) {
    channel_suspend(session->channel, suspended);
  }
}

static void suspend_all(const contest *c, bool suspended) {
  EACH_STRUCT(const contender, each, c->contenders) { suspend(each, suspended); }
}

static gboolean time_calls(contender *next, uint64_t calls, double *seconds, GError **error) {
  return time_batch(&next->staged, (batch){calls, next->call_seconds}, seconds, error);
}

static double sample(void *context, size_t index, uint64_t calls) {
  const contest *c = context;
  contender *next = &g_array_index(c->contenders, contender, index);
  GError *error = NULL;
  double seconds = 0;
  if (!next->staged.session->channel || !may_be_measured(next->ledger)) {
    return -1;
  }
  suspend(next, false);
  const bool timed =
      (next->call_seconds > SLOW_CALL_SECONDS || time_calls(next, 1, &seconds, &error)) &&
      time_calls(next, calls, &seconds, &error);
  suspend(next, true);
  if (!timed) {
    note_timed_failure(next->ledger, error, c->problem, next->staged.session->timed_calls);
    return -1;
  }
  next->call_seconds = seconds / (double)calls;
  return seconds;
}

// Judges the outputs of about `seconds` of timed calls. A peer that is known to be inaccurate would
// only fail again.
static bool is_right_when_timed(const contest *c, contender *next, double seconds) {
  const uint64_t calls =
      2 + (uint64_t)MIN(seconds / next->call_seconds, 1e4) + next->staged.session->timed_calls % 3;
  GError *error = NULL;
  if (next->ledger->failure || judge_batch(&next->staged, &next->ledger->standard,
                                           (batch){calls, next->call_seconds}, &error)) {
    return true;
  }
  note_timed_failure(next->ledger, error, c->problem, next->staged.session->timed_calls);
  return false;
}

static gboolean set_stage(contest *c, const struct ledger *ledger, stage *staged, GError **error) {
  struct site *site = ledger->kernel->site;
  struct session *session = g_hash_table_lookup(c->sessions, site);
  session = session ? session : site_borrow(site, error);
  if (!session) {
    return FALSE;
  }
  g_hash_table_insert(c->sessions, site, session);
  return stage_set(staged, ledger->kernel, session, c->data, c->problem->placement,
                   ledger->standard.settings.timeout, error);
}

static gboolean set_copy_stage(contest *c, const struct ledger *beside, stage *staged,
                               GError **error) {
  c->copier = site_borrow(c->copier_site = beside->kernel->site, error);
  if (c->copier) {
    stage_set_copy(staged, beside->kernel, c->copier, c->data, c->problem->placement.threads,
                   beside->standard.settings.timeout);
  }
  return c->copier != NULL;
}

static bool enter(contest *c, struct ledger *ledger, bool is_copy) {
  contender next = {.ledger = ledger};
  GError *error = NULL;
  if (!(is_copy ? set_copy_stage : set_stage)(c, ledger, &next.staged, &error) ||
      !time_calls(&next, 1, &next.call_seconds, &error)) {
    note_timed_failure(ledger, error, c->problem, 1);
    return false;
  }
  const bool is_right = is_copy ||
                        shape_elements(&c->problem->extents) > MOST_TWICE_JUDGED_ELEMENTS ||
                        is_right_when_timed(c, &next, 0);
  g_array_append_val(c->contenders, next);
  return is_right;
}

static void put_timing(const contest *c, struct result *result, const double *seconds,
                       size_t rounds, double copy_seconds) {
  struct timing *timing = &result->timing;
  const double elements = (double)shape_elements(&c->problem->extents);
  for (size_t round = 0; round < rounds; round++) {
    g_array_append_vals(timing->samples, &(double){seconds[round] * 1e9 / elements}, 1);
  }
  const median_and_spread time = median_of(seconds, rounds);
  result->bytes = dataset_bytes_moved(c->data);
  timing->ns_per_element = time.median * 1e9 / elements;
  timing->elements_per_second = elements / time.median;
  timing->gb_per_second = (double)result->bytes * 1e-9 / time.median;
  timing->spread_percent = 100 * time.spread;
  timing->copy_ns_per_element = copy_seconds * 1e9 / elements;
  timing->copy_gb_per_second = (double)result->bytes * 1e-9 / copy_seconds;
  timing->copy_share = copy_seconds / time.median;
}

static void put_timings(const contest *c, const double *seconds, size_t rounds) {
  const contender *all = (const contender *)c->contenders->data;
  const size_t kernels = c->contenders->len - 1;
  const double copy_seconds = median_of(seconds + kernels * rounds, rounds).median;
  const contender *fastest = NULL;
  for (size_t i = 0; i < kernels; i++) {
    struct result *result = all[i].ledger->result;
    put_timing(c, result, seconds + i * rounds, rounds, copy_seconds);
    if (result->peer && (!fastest || result->timing.ns_per_element <
                                         fastest->ledger->result->timing.ns_per_element)) {
      fastest = &all[i];
    }
  }
  for (size_t i = 0; i < kernels && fastest; i++) {
    struct timing *timing = &all[i].ledger->result->timing;
    const ratio_interval speedup =
        ratio_of_samples(seconds + (size_t)(fastest - all) * rounds, seconds + i * rounds, rounds);
    timing->fastest_peer = fastest->ledger->result->backend;
    timing->speedup = speedup.ratio;
    timing->speedup_low = speedup.low;
    timing->speedup_high = speedup.high;
  }
}

// Returns whether every contender was timed, and stayed right.
static bool run_rounds(contest *c) {
  const size_t count = c->contenders->len;
  size_t rounds = MOST_ROUNDS;
  EACH_STRUCT(const contender, each, c->contenders) {
    rounds = each->call_seconds > SLOW_CALL_SECONDS ? LEAST_ROUNDS : rounds;
  }
  g_autofree double *seconds = g_new0(double, count *rounds);
  suspend_all(c, true);
  timer_compare(count, rounds, ROUND_SECONDS, sample, c, seconds);
  suspend_all(c, false);
  bool lasted = true;
  for (size_t i = 0; i < count * rounds; i++) {
    lasted &= seconds[i] > 0;
  }
  for (size_t i = 0; lasted && i + 1 < count; i++) {
    lasted = is_right_when_timed(c, &g_array_index(c->contenders, contender, i), ROUND_SECONDS / 4);
  }
  if (lasted) {
    put_timings(c, seconds, rounds);
  }
  return lasted;
}

static bool hold_contest(contest *c, const GPtrArray *ledgers) {
  struct ledger *last = NULL;
  EACH_POINTER(struct ledger, ledger, ledgers) {
    if (!may_be_measured(ledger) || site_is_emulated(ledger->kernel->site)) {
      continue;
    }
    last = ledger;
    if (!enter(c, ledger, false)) {
      return false;
    }
  }
  return !last || (enter(c, last, true) && run_rounds(c));
}

static gboolean release_session(void *site, void *runner, void *is_sound) {
  if (*(bool *)is_sound) {
    site_give_back(site, runner);
  } else {
    session_close(runner);
  }
  return TRUE;
}

static void clear_contender(void *pointer) { stage_clear(&((contender *)pointer)->staged); }

// A kernel that fails on the way may have damaged a shared runner, so the others start again. Each
// such try puts one kernel out.
void time_side_by_side(const GPtrArray *ledgers, const struct problem *problem, dataset *data) {
  g_autoptr(GArray) contenders = g_array_new(FALSE, FALSE, sizeof(contender));
  g_autoptr(GHashTable) sessions = g_hash_table_new(NULL, NULL);
  g_array_set_clear_func(contenders, clear_contender);
  contest c = {.problem = problem, .data = data, .contenders = contenders, .sessions = sessions};
  bool lasted = false;
  for (guint tries = 0; !lasted && tries <= ledgers->len; tries++) {
    lasted = hold_contest(&c, ledgers);
    if (c.copier) {
      site_give_back(c.copier_site, g_steal_pointer(&c.copier));
    }
    g_array_set_size(contenders, 0);
    g_hash_table_foreach_remove(sessions, release_session, &lasted);
  }
  EACH_POINTER(struct ledger, ledger, ledgers) {
    if (!lasted && may_be_measured(ledger) && !site_is_emulated(ledger->kernel->site)) {
      ledger_skip(ledger, REASON_UNAVAILABLE, "its timing could not be finished");
    }
  }
}
