#include "reports/partial.h"

#include <math.h>

#include "reports/groups.h"

// The lowest decides. A shard that could not use its own problems says nothing of the others'.
static double verdict_rank(const json_t *part) {
  const char *reason = text_at(part, "reason");
  if (has_text(part, "verdict", "fail")) {
    return 0;
  }
  if (has_text(part, "verdict", "inconclusive")) {
    return 1;
  }
  if (has_text(part, "verdict", "pass")) {
    return 3;
  }
  if (g_str_has_prefix(reason, "refused") || g_str_has_prefix(reason, "takes only")) {
    return 4;
  }
  return g_str_has_prefix(reason, "no element") ? 5 : 2;
}

static double failure_order(const json_t *part) {
  return number_at(json_object_get(part, "failure"), "order");
}
static double worst_order(const json_t *part) {
  return number_at(json_object_get(part, "worst"), "order");
}
static double error_rank(const json_t *part) { return -max_error(part); }

// The part of lowest rank, and among equals the earliest.
static json_t *foremost(const json_t *parts, double (*rank)(const json_t *),
                        double (*order)(const json_t *)) {
  json_t *first = lowest(parts, rank);
  g_autoptr(json_t) equals = json_pack("[O]", first);
  FOR_EACH(part, parts) {
    if (rank(part) == rank(first)) {
      json_array_append(equals, part);
    }
  }
  return lowest(equals, order);
}

// The field becomes that of `source`, or goes if that has none.
static void take_field(json_t *joined, const json_t *source, const char *key) {
  if (json_object_get(source, key)) {
    json_object_set(joined, key, json_object_get(source, key));
  } else {
    json_object_del(joined, key);
  }
}

static void put_sum(json_t *joined, const json_t *parts, const char *key) {
  double sum = 0;
  FOR_EACH(part, parts) { sum += fmax(number_at(part, key), 0); }
  if (json_object_get(joined, key)) {
    put_count(joined, key, (uint64_t)fmin(sum, 0x1p62));
  }
}

static void put_maximum(json_t *joined, const json_t *parts, const char *key) {
  double maximum = NAN;
  FOR_EACH(part, parts) { maximum = fmax(maximum, number_at(part, key)); }
  put_number(joined, key, maximum);
}

// An operation's own figures, each of which is a largest value.
static void put_figures(json_t *joined, const json_t *parts) {
  g_autoptr(json_t) largest = json_object();
  FOR_EACH(part, parts) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(part, "figures"), name, value) {
      put_number(largest, name, fmax(number_at(largest, name), json_number_value(value)));
      json_object_set(joined, "figures", largest);
    }
  }
}

static void put_mean(json_t *joined, const json_t *parts) {
  double sum = 0;
  FOR_EACH(part, parts) {
    const double elements = number_at(part, "elements");
    sum += elements > 0 ? elements * number_at(part, "mean_ulp") : 0;
  }
  json_object_del(joined, "mean_ulp");
  put_number(joined, "mean_ulp", sum / number_at(joined, "elements"));
}

static json_t *all_entries(const json_t *parts, const char *key) {
  json_t *entries = json_array();
  FOR_EACH(part, parts) { json_array_extend(entries, json_object_get(part, key)); }
  return entries;
}

static void add_counts(json_t *bin, const json_t *same) { put_sum(bin, same, "count"); }

// A bin with no error had an infinite one.
static void keep_largest(json_t *bin, const json_t *same) {
  put_maximum(bin, same, "max_ulp");
  FOR_EACH(other, same) {
    if (isnan(number_at(other, "max_ulp"))) {
      json_object_del(bin, "max_ulp");
    }
  }
}

static void put_bins(json_t *joined, const json_t *parts, const char *key, const char *position,
                     void (*join)(json_t *bin, const json_t *same)) {
  g_autoptr(json_t) entries = all_entries(parts, key);
  g_autoptr(json_t) sorted = sorted_by(entries, position);
  g_autoptr(json_t) groups = group_by(sorted, FIELDS(position));
  g_autoptr(json_t) bins = json_array();
  FOR_EACH(same, groups) {
    json_t *bin = json_copy(json_array_get(same, 0));
    join(bin, same);
    json_array_append_new(bins, bin);
  }
  if (json_array_size(bins)) {
    json_object_set(joined, key, bins);
  }
}

static void put_notes(json_t *joined, const json_t *parts) {
  g_autoptr(json_t) notes = all_entries(parts, "notes");
  if (json_array_size(notes)) {
    json_object_set_new(joined, "notes", distinct_texts(notes));
  }
}

json_t *join_partial_results(const json_t *parts) {
  json_t *deciding = foremost(parts, verdict_rank, failure_order);
  json_t *joined = json_copy(deciding);
  if (json_array_size(parts) == 1 || has_text(joined, "kind", "bench")) {
    return joined;
  }
  FOR_EACH(part, parts) { json_object_update_missing(joined, part); }
  take_field(joined, deciding, "reason");
  const json_t *worst = foremost(parts, error_rank, worst_order);
  take_field(joined, worst, "max_ulp");
  take_field(joined, worst, "worst");
  put_sum(joined, parts, "problems");
  put_sum(joined, parts, "elements");
  put_sum(joined, parts, "flushed");
  put_sum(joined, parts, "refused");
  put_maximum(joined, parts, "raw_max_ulp");
  put_maximum(joined, parts, "budget_used");
  put_figures(joined, parts);
  put_mean(joined, parts);
  put_bins(joined, parts, "histogram", "up_to_ulp", add_counts);
  put_bins(joined, parts, "error_by_input", "input", keep_largest);
  put_bins(joined, parts, "error_by_length", "length", keep_largest);
  put_notes(joined, parts);
  return joined;
}
