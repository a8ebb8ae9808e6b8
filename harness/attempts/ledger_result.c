// Turns a ledger into a result.
#include <math.h>

#include "harness/attempts/evidence.h"
#include "harness/attempts/ledger.h"
#include "harness/errors.h"
#include "reports/results.h"

static json_t *histogram_of(const error_tally *tally) {
  json_t *histogram = json_array();
  for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
    json_t *entry = json_object();
    put_number(entry, "up_to_ulp", HISTOGRAM_EDGES[bin]);
    put_count(entry, "count", tally->histogram[bin]);
    json_array_append_new(histogram, entry);
  }
  return histogram;
}

static void add_point(json_t *result, const char *curve, const char *key, json_t *place,
                      double ulp) {
  if (!json_object_get(result, curve)) {
    json_object_set_new(result, curve, json_array());
  }
  json_array_append_new(
      json_object_get(result, curve),
      json_pack("{s:o, s:f}", key, place, "max_ulp", ceil(MIN(ulp, 1e30) * 100) / 100));
}

// By the filter alone, and rounded up.
static void put_curves(const ledger *book) {
  for (size_t bin = 0; bin < INPUT_BINS; bin++) {
    if (book->tally.by_input[bin] > 0) {
      add_point(book->result, "error_by_input", "input", json_real(tally_input_of_bin(bin)),
                book->tally.by_input[bin]);
      put_text(book->result, "error_input", book->op->error_input);
    }
  }
  for (size_t bin = 0; bin < LENGTH_BINS && book->op->along_axis && book->problems > 1; bin++) {
    if (book->by_length[bin] > 0) {
      add_point(book->result, "error_by_length", "length", json_integer((json_int_t)1 << bin),
                book->by_length[bin]);
    }
  }
}

static void put_figures(const ledger *book) {
  json_t *result = book->result;
  const error_tally *tally = &book->tally;
  put_number(result, "max_ulp", MAX(book->largest.ulp, 0));
  if (book->largest.raw_ulp > 0) {
    put_number(result, "raw_max_ulp", MAX(book->largest.raw_ulp, book->largest.ulp));
  }
  put_number(result, "mean_ulp", round(tally->sum / (double)tally->count * 1e6) / 1e6);
  put_text(result, "bound",
           book->held_to.is_textbook ? "textbook"
                                     : (book->given->max_ulp >= 0 ? "max-ulp" : "claim"));
  put_number(result, book->held_to.is_textbook ? "budget_used" : "bound_ulp",
             book->held_to.is_textbook ? book->budget_used : book->held_to.bound.max_ulp);
  put_count(result, "problems", book->problems);
  put_count(result, "elements", tally->count);
  if (tally->flushed) {
    put_count(result, "flushed", tally->flushed);
  }
  json_auto_t *figures = json_object();
  for (size_t i = 0; i < MAX_FIGURES; i++) {
    if (tally->figures[i] > 0) {
      put_number(figures, book->op->figure_names[i], tally->figures[i]);
      json_object_set(result, "figures", figures);
    }
  }
  json_object_set_new(result, "histogram", histogram_of(tally));
  json_object_set(result, "worst", book->worst);
  put_curves(book);
}

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static void put_notes(const ledger *book) {
  for (size_t i = 0; i < MAX_QUESTIONS && book->held_to.chosen.seen[i].question; i++) {
    g_autofree char *choice = convention_text(&book->held_to.chosen.seen[i]);
    add_note(book->result, "%s", choice);
  }
  if (book->tally.flushed) {
    add_note(book->result, "flushes subnormal results to 0");
  }
  g_autoptr(GList) causes = g_list_sort(g_hash_table_get_keys(book->losses), by_text);
  for (const GList *cause = causes; cause; cause = cause->next) {
    add_note(book->result, "loses up to %.3g ULP within the textbook budget: %s",
             (double)GPOINTER_TO_SIZE(g_hash_table_lookup(book->losses, cause->data)),
             (const char *)cause->data);
  }
}

json_t *ledger_close(ledger *book) {
  json_t *result = json_incref(book->result);
  if (book->tally.count) {
    put_figures(book);
  }
  if (book->refused) {
    put_count(result, "refused", book->refused);
  }
  if (book->failure) {
    json_object_set(result, "failure", book->evidence);
    return with_verdict(result, "fail", book->failure->message);
  }
  if (book->unfinished) {
    return with_verdict(result, "inconclusive", "interrupted");
  }
  if (book->held_to.is_textbook) {
    put_notes(book);
  }
  if (book->obstacle && (book->obstacle->code != ERROR_REFUSED || !book->tally.count)) {
    return with_verdict(result, "skip", book->obstacle->message);
  }
  return book->tally.count ? with_verdict(result, "pass", NULL)
                           : with_verdict(result, "skip", "no element could be judged");
}
