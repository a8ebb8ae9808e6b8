#include "harness/ledger.h"

#include <math.h>

#include "harness/errors.h"
#include "harness/evidence.h"
#include "harness/stage.h"
#include "reference/ulp.h"
#include "reports/results.h"

ledger *ledger_new(const kernel *subject, json_t *result, double max_ulp) {
  ledger *book = g_new0(ledger, 1);
  *book = (ledger){.subject = subject,
                   .claim = subject->row->claim,
                   .has_bound = subject->row->claims || max_ulp >= 0,
                   .result = result,
                   .max_ulp = -1,
                   .failure_order = SIZE_MAX,
                   .stopped_at = SIZE_MAX};
  if (max_ulp >= 0) {
    book->claim.max_ulp = max_ulp;
    book->claim.flags &= ~ULPB_ROUNDS_DIFFERENCE;
    book->claim.sum_depth = 0;
  }
  g_mutex_init(&book->lock);
  return book;
}

void ledger_free(ledger *book) {
  g_mutex_clear(&book->lock);
  g_clear_error(&book->failure);
  g_clear_error(&book->obstacle);
  json_decref(book->worst);
  json_decref(book->evidence);
  json_decref(book->result);
  g_free(book);
}

// Takes the error and the evidence. The lock is held.
static void record_failure(ledger *book, GError *error, json_t *evidence, size_t order) {
  if (order < book->failure_order) {
    g_clear_error(&book->failure);
    json_decref(book->evidence);
    book->failure_order = order;
    book->failure = error;
    book->evidence = evidence;
  } else {
    g_error_free(error);
    json_decref(evidence);
  }
}

void ledger_note(ledger *book, GError *error, const problem *which, size_t order) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&book->lock);
  book->refused += error->code == ERROR_REFUSED;
  if (error->code != ERROR_REFUSED) {
    book->stopped_at = MIN(book->stopped_at, order);
  }
  if (is_fault(error)) {
    record_failure(book, error, evidence_of_problem(which), order);
  } else if (!book->obstacle || book->obstacle->code == ERROR_REFUSED) {
    g_clear_error(&book->obstacle);
    book->obstacle = error;
  } else {
    g_error_free(error);
  }
}

static void record(ledger *book, const problem *which, const stage *s, const judgement *verdict,
                   size_t order) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&book->lock);
  book->problems++;
  error_tally_add(&book->tally, &verdict->tally);
  const finding *worst = &verdict->worst;
  if (worst->found &&
      (worst->ulp > book->max_ulp || (worst->ulp == book->max_ulp && order < book->worst_order))) {
    book->max_ulp = worst->ulp;
    book->worst_order = order;
    json_decref(book->worst);
    book->worst = evidence_of_element(which, s->data, worst);
  }
  if (verdict->violation.found && order < book->failure_order) {
    const finding *wrong = &verdict->violation;
    record_failure(book,
                   explain_violation(wrong, stage_left_unwritten(s, wrong->output, wrong->index)),
                   evidence_of_element(which, s->data, wrong), order);
  }
}

bool ledger_wants(ledger *book, size_t order) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&book->lock);
  return book->has_bound && order < book->stopped_at;
}

finding ledger_try(ledger *book, const problem *which, dataset *data, size_t order, int timeout) {
  g_mutex_lock(&book->lock);
  // Only what could replace the worst case is worth MPFR's time.
  const double known_ulp =
      order < book->worst_order ? book->max_ulp - FILTER_MARGIN : book->max_ulp;
  g_mutex_unlock(&book->lock);
  if (!ledger_wants(book, order)) {
    return (finding){0};
  }
  GError *error = NULL;
  judgement verdict = {0};
  g_auto(stage) s = {0};
  session *runner = site_borrow(book->subject->place, &error);
  if (runner && stage_set(&s, book->subject, runner, data, which->where, timeout, &error) &&
      stage_call(&s, &error)) {
    verdict = judge_outputs(data, &book->claim, s.outputs, which->values ? -1 : known_ulp);
    record(book, which, &s, &verdict, order);
  }
  if (runner && is_fault(error)) {
    session_close(runner); // it may have damaged what the next kernel needs
  } else if (runner) {
    site_give_back(book->subject->place, runner);
  }
  if (error) {
    ledger_note(book, error, which, order);
  }
  return verdict.closest;
}

static void put_figures(const ledger *book) {
  json_t *result = book->result;
  put_number(result, "max_ulp", book->max_ulp);
  put_number(result, "mean_ulp", round(book->tally.sum / (double)book->tally.count * 1e6) / 1e6);
  put_number(result, "bound_ulp", book->claim.max_ulp);
  put_count(result, "problems", book->problems);
  put_count(result, "elements", book->tally.count);
  if (book->tally.flushed) {
    put_count(result, "flushed", book->tally.flushed);
  }
  json_t *histogram = json_array();
  for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
    json_t *entry = json_object();
    put_number(entry, "up_to_ulp", HISTOGRAM_EDGES[bin]);
    put_count(entry, "count", book->tally.histogram[bin]);
    json_array_append_new(histogram, entry);
  }
  json_object_set_new(result, "histogram", histogram);
  json_object_set(result, "worst", book->worst);
}

json_t *ledger_close(ledger *book) {
  json_t *result = json_incref(book->result);
  if (book->tally.count) {
    put_figures(book);
  }
  if (book->refused && book->problems) {
    put_count(result, "refused", book->refused);
  }
  if (book->failure) {
    put_text(book->evidence, "kind", fault_name(book->failure));
    json_object_set(result, "failure", book->evidence);
    return with_verdict(result, "fail", book->failure->message);
  }
  if (!book->has_bound) {
    return with_verdict(result, "skip", "it claims no error bound; give one with --max-ulp");
  }
  if (book->obstacle && (book->obstacle->code != ERROR_REFUSED || !book->tally.count)) {
    return with_verdict(result, "skip", book->obstacle->message);
  }
  return book->tally.count
             ? with_verdict(result, "pass", NULL)
             : with_verdict(result, "skip", "no element lies in its domain, or there is none");
}
