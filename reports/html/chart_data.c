#include "reports/html/chart_data.h"

#include "reports/groups.h"
#include "reports/kinds.h"
#include "reports/tables/advice.h"
#include "reports/wording.h"

static const char *const *const TEXTS = FIELDS(KERNEL_FIELDS, "input", "params", "cpu", "target",
                                               "verdict", "count_unit", "error_input", "check");
static const char *const *const NUMBERS =
    FIELDS("threads", "max_ulp", "ns_per_element", "count_per_element", "bytes", "gb_per_second",
           "copy_gb_per_second", "ratio", "ratio_low", "ratio_high", "threshold_percent");

// Frees the text.
static void put_taken(json_t *object, const char *key, char *text) {
  put_text(object, key, text);
  g_free(text);
}

static json_t *number_or_null(const json_t *object, const char *key) {
  json_t *number = json_object_get(object, key);
  return json_is_number(number) ? number : json_null();
}

// As [x, y], with null for what is infinite.
static void put_pairs(json_t *point, const json_t *result, const char *key, const char *x,
                      const char *y) {
  g_autoptr(json_t) pairs = json_array();
  FOR_EACH(bin, json_object_get(result, key)) {
    json_array_append_new(pairs, json_pack("[OO]", number_or_null(bin, x), number_or_null(bin, y)));
  }
  if (json_array_size(pairs)) {
    json_object_set(point, key, pairs);
  }
}

static json_t *point_of(const json_t *result, const json_t *failed) {
  json_t *point = json_object();
  for (const char *const *key = TEXTS; *key; key++) {
    put_text(point, *key, text_at(result, *key));
  }
  for (const char *const *key = NUMBERS; *key; key++) {
    put_number(point, *key, number_at(result, *key));
  }
  put_text(point, "unit", unit_of(result));
  put_taken(point, "runs", execution_text(result));
  put_taken(point, "shape", shape_text_of(result));
  put_taken(point, "change", change_text(result));
  if (is_among(failed, result)) {
    put_flag(point, "failed", true);
  }
  put_pairs(point, result, "histogram", "up_to_ulp", "count");
  put_pairs(point, result, "error_by_input", "input", "max_ulp");
  put_pairs(point, result, "error_by_length", "length", "max_ulp");
  return point;
}

char *chart_data(const json_t *document) {
  g_autoptr(json_t) failed = failed_kernels(document_results(document));
  g_autoptr(json_t) data =
      json_pack("{s:O, s:[]}", "runs", json_object_get(document, "runs"), "results");
  FOR_EACH(result, document_results(document)) {
    if (!is_listed(result) && !is_pick(result) && !is_skipped(result)) {
      json_array_append_new(document_results(data), point_of(result, failed));
    }
  }
  g_autofree char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6));
  g_auto(GStrv) pieces = g_strsplit_set(text, "<", -1);
  return g_strjoinv("\\u003c", pieces);
}
