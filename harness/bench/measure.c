#include "harness/bench/measure.h"

#include "harness/attempts/admission.h"
#include "harness/attempts/evidence.h"
#include "harness/attempts/ledger.h"
#include "harness/attempts/stage.h"
#include "harness/bench/timer.h"
#include "harness/errors.h"
#include "harness/io/interrupt.h"
#include "reports/results.h"
#include "reports/statistics.h"

enum { MOST_ROUNDS = 15, LEAST_ROUNDS = 5, MOST_COUNTED_ELEMENTS = 1 << 21 };
#define ROUND_SECONDS 1e-3
#define SLOW_CALL_SECONDS 0.02 // no cache holds such a problem, and it needs no warming

typedef struct {
  ledger *book;
  stage staged;
  double one_call; // seconds
} contender;

typedef struct {
  const options *given;
  const problem *which;
  dataset *data;
  GArray *contenders;
  GHashTable *sessions; // by site: kernels of one backend share their tensors
  session *copier;
} contest;

// A peer's idle threads spin for up to 0.2 s, on the cores that the next contender needs. Telling
// them to sleep would slow the peer itself, so its process is stopped between its turns.
static void suspend(const contest *c, const contender *which, bool suspended) {
  if (c->which->where.threads > 1 && which->book->subject->is_peer &&
      which->staged.runner->runner) {
    channel_suspend(which->staged.runner->runner, suspended);
  }
}

static void suspend_all(const contest *c, bool suspended) {
  for (guint i = 0; i < c->contenders->len; i++) {
    suspend(c, &g_array_index(c->contenders, contender, i), suspended);
  }
}

static double sample(void *context, size_t index, uint64_t calls) {
  const contest *c = context;
  contender *next = &g_array_index(c->contenders, contender, index);
  GError *error = NULL;
  uint64_t nanoseconds = 0;
  if (!next->staged.runner->runner || is_misconduct(next->book->failure) || interrupted()) {
    return -1;
  }
  suspend(c, next, false);
  const bool timed =
      (next->one_call > SLOW_CALL_SECONDS || stage_time(&next->staged, 1, &nanoseconds, &error)) &&
      stage_time(&next->staged, calls, &nanoseconds, &error);
  suspend(c, next, true);
  if (timed) {
    return (double)MAX(nanoseconds, 1) * 1e-9;
  }
  ledger_note(next->book, error, c->which, 0);
  return -1;
}

static gboolean set_stage(contest *c, const kernel *subject, stage *staged, GError **error) {
  session *runner = g_hash_table_lookup(c->sessions, subject->place);
  if (!runner) {
    runner = site_borrow(subject->place, error);
    if (!runner) {
      return FALSE;
    }
    g_hash_table_insert(c->sessions, subject->place, runner);
  }
  if (!runner->runner) {
    return fail(error, ERROR_UNAVAILABLE, "another kernel ended the runner");
  }
  return stage_set(staged, subject, runner, c->data, c->which->where, c->given->timeout, error);
}

static gboolean give_back(void *place, void *runner, void *unused) {
  (void)unused;
  site_give_back(place, runner);
  return TRUE;
}

// The difference between one call and none. The kernel has run before, so nothing is set up in it.
static void count_instructions(contest *c, ledger *book) {
  g_auto(stage) staged = {0};
  GError *error = NULL;
  static const uint64_t CALLS[] = {0, 0, 1};
  uint64_t counts[G_N_ELEMENTS(CALLS)] = {0};
  set_stage(c, book->subject, &staged, &error);
  for (size_t i = 0; i < G_N_ELEMENTS(CALLS) && !error; i++) {
    uint64_t unused = 0;
    stage_time(&staged, CALLS[i], &unused, &error);
    counts[i] = *staged.runner->counter;
  }
  g_hash_table_foreach_remove(c->sessions, give_back, NULL);
  if (error) {
    ledger_note(book, error, c->which, 0);
    return;
  }
  const uint64_t count = (counts[2] - counts[1]) - (counts[1] - counts[0]);
  put_text(book->result, "count_unit", book->subject->place->where->count_unit);
  put_count(book->result, "count", count);
  put_number(book->result, "count_per_element",
             (double)count / (double)shape_elements(&c->which->extents));
}

static gboolean set_copy_stage(contest *c, const kernel *beside, stage *staged, GError **error) {
  c->copier = site_borrow(beside->place, error);
  if (c->copier) {
    stage_set_copy(staged, beside, c->copier, c->data, c->which->where.threads, c->given->timeout);
  }
  return c->copier != NULL;
}

static void enter(contest *c, ledger *book, bool is_copy) {
  contender next = {.book = book};
  GError *error = NULL;
  uint64_t nanoseconds = 0;
  if (!(is_copy ? set_copy_stage : set_stage)(c, book->subject, &next.staged, &error) ||
      !stage_time(&next.staged, 1, &nanoseconds, &error)) {
    ledger_note(book, error, c->which, 0);
    return;
  }
  next.one_call = (double)nanoseconds * 1e-9;
  g_array_append_val(c->contenders, next);
}

static void put_speed(const contest *c, json_t *result, double *seconds, size_t rounds,
                      double copy_seconds) {
  const double elements = (double)shape_elements(&c->which->extents);
  json_t *samples = json_array();
  for (size_t round = 0; round < rounds; round++) {
    json_array_append_new(samples, json_real(seconds[round] * 1e9 / elements));
  }
  const summary time = summarise(seconds, rounds);
  const double gigabytes = (double)dataset_bytes_moved(c->data) * 1e-9;
  put_number(result, "ns_per_element", time.median * 1e9 / elements);
  put_number(result, "elements_per_second", elements / time.median);
  put_number(result, "gb_per_second", gigabytes / time.median);
  put_number(result, "spread_percent", 100 * time.spread);
  put_number(result, "copy_ns_per_element", copy_seconds * 1e9 / elements);
  put_number(result, "copy_gb_per_second", gigabytes / copy_seconds);
  put_number(result, "copy_share", copy_seconds / time.median);
  put_count(result, "bytes", dataset_bytes_moved(c->data));
  json_object_set_new(result, "samples_ns_per_element", samples);
}

static bool all_positive(const double *values, size_t count) {
  while (count && values[count - 1] > 0) {
    count--;
  }
  return count == 0;
}

static void put_speedups(const contest *c, const double *seconds, size_t rounds) {
  size_t fastest = SIZE_MAX;
  for (size_t i = 0; i + 1 < c->contenders->len; i++) {
    if (g_array_index(c->contenders, contender, i).book->subject->is_peer &&
        (fastest == SIZE_MAX || summarise(seconds + i * rounds, rounds).median <
                                    summarise(seconds + fastest * rounds, rounds).median)) {
      fastest = i;
    }
  }
  for (size_t i = 0; i + 1 < c->contenders->len && fastest != SIZE_MAX; i++) {
    json_t *result = g_array_index(c->contenders, contender, i).book->result;
    const ratio_interval speedup =
        ratio_of_samples(seconds + fastest * rounds, seconds + i * rounds, rounds);
    put_text(result, "fastest_peer",
             g_array_index(c->contenders, contender, fastest).book->subject->backend);
    put_number(result, "speedup", speedup.ratio);
    put_number(result, "speedup_low", speedup.low);
    put_number(result, "speedup_high", speedup.high);
  }
}

// Returns whether every contender lasted. One that did not may have taken a shared runner with it.
static bool run_rounds(contest *c) {
  const size_t count = c->contenders->len;
  size_t rounds = MOST_ROUNDS;
  for (size_t i = 0; i < count; i++) {
    rounds = g_array_index(c->contenders, contender, i).one_call > SLOW_CALL_SECONDS ? LEAST_ROUNDS
                                                                                     : rounds;
  }
  g_autofree double *seconds = g_new0(double, count *rounds);
  suspend_all(c, true);
  timer_compare(count, rounds, ROUND_SECONDS, sample, c, seconds);
  suspend_all(c, false);
  if (!all_positive(seconds, count * rounds)) {
    return false;
  }
  const double copy_seconds = summarise(seconds + (count - 1) * rounds, rounds).median;
  for (size_t i = 0; i + 1 < count; i++) {
    put_speed(c, g_array_index(c->contenders, contender, i).book->result, seconds + i * rounds,
              rounds, copy_seconds);
  }
  put_speedups(c, seconds, rounds);
  return true;
}

static bool is_sound(const ledger *book) {
  // A peer's error is shown, and does not keep it out of the race.
  const bool excused = book->subject->is_peer && !is_misconduct(book->failure);
  return book->problems && (!book->failure || excused) && !book->obstacle && !interrupted();
}

// Starts again without a kernel that fails on the way.
static void time_natives(contest *c, const GPtrArray *books) {
  for (bool lasted = false; !lasted;) {
    lasted = true;
    ledger *last = NULL;
    for (guint i = 0; i < books->len && lasted; i++) {
      ledger *book = books->pdata[i];
      if (is_sound(book) && !site_is_emulated(book->subject->place)) {
        enter(c, last = book, false);
        lasted = is_sound(book);
      }
    }
    if (last && lasted) {
      enter(c, last, true);
      lasted = is_sound(last) && run_rounds(c);
      if (c->copier) {
        site_give_back(last->subject->place, g_steal_pointer(&c->copier));
      }
    }
    g_array_set_size(c->contenders, 0);
    g_hash_table_foreach_remove(c->sessions, give_back, NULL);
  }
}

static const char *reason_not_to_measure(const kernel *subject, const problem *which,
                                         const dataset *data) {
  if (!shape_elements(&which->extents)) {
    return "the tensor is empty";
  }
  const placement taken = placement_for(subject, data, which->where);
  if (taken.input != which->where.input || taken.output != which->where.output) {
    return "does not take this layout";
  }
  if (which->where.offset && subject->row->claim.alignment > which->types.input->bytes) {
    return "takes only aligned tensors";
  }
  if (!site_is_emulated(subject->place)) {
    return which->where.threads > 1 && !subject->place->hello.has_threads
               ? "the target lacks libpthreadpool"
               : NULL;
  }
  if (!subject->place->where->counts) {
    return "emulated time is no throughput, and this target counts no instructions";
  }
  return shape_elements(&which->extents) > MOST_COUNTED_ELEMENTS
             ? "counting is limited to 2^21 elements"
             : NULL;
}

static ledger *open_ledger(const options *given, const kernel *subject, const problem *which,
                           const dataset *data) {
  json_t *result = kernel_result(subject, "bench");
  g_autofree char *input = input_name(which);
  put_problem(result, input, which, true);
  ledger *book = ledger_new(given, subject, which->op, result);
  const char *reason = reason_not_to_measure(subject, which, data);
  if (reason) {
    fail(&book->obstacle, ERROR_UNAVAILABLE, "%s", reason);
  }
  return book;
}

static void examine(const options *given, const GPtrArray *family, const problem *which, bool timed,
                    json_t *results) {
  g_autoptr(dataset) data = problem_inputs(which);
  g_autoptr(GPtrArray) books = g_ptr_array_new_with_free_func((GDestroyNotify)ledger_free);
  g_autoptr(GArray) contenders = g_array_new(FALSE, FALSE, sizeof(contender));
  g_autoptr(GHashTable) sessions = g_hash_table_new(NULL, NULL);
  contest c = {given, which, data, contenders, sessions, NULL};
  for (guint i = 0; i < family->len; i++) {
    ledger *book = open_ledger(given, family->pdata[i], which, data);
    g_ptr_array_add(books, book);
    if (!book->obstacle) {
      ledger_try(book, which, data, 0);
    }
    if (is_sound(book) && site_is_emulated(book->subject->place)) {
      count_instructions(&c, book);
    }
  }
  if (timed) {
    time_natives(&c, books);
  }
  for (guint i = 0; i < books->len; i++) {
    ((ledger *)books->pdata[i])->unfinished += interrupted();
    json_t *result = ledger_close(books->pdata[i]);
    static const char *const VERIFYING_ONLY[] = {"histogram", "error_by_input", "error_input",
                                                 "notes"};
    for (size_t k = 0; k < G_N_ELEMENTS(VERIFYING_ONLY); k++) {
      json_object_del(result, VERIFYING_ONLY[k]);
    }
    json_array_append_new(results, result);
  }
}

void measure_family(const options *given, const GPtrArray *family, const problem *which,
                    json_t *results) {
  examine(given, family, which, true, results);
}

void check_and_count_family(const options *given, const GPtrArray *family, const problem *which,
                            json_t *results) {
  examine(given, family, which, false, results);
}
