#include "reports/html/chart_data.h"

#include "reports/schema.h"
#include "reports/tables/importance.h"
#include "reports/wording.h"

// Those of a result file that the scripts read.
static const char *const FIELDS[] = {"backend",
                                     "op",
                                     "types",
                                     "variant",
                                     "input",
                                     "params",
                                     "cpu",
                                     "target",
                                     "verdict",
                                     "count_unit",
                                     "error_input",
                                     "check",
                                     "threads",
                                     "problems",
                                     "bound_ulp",
                                     "max_ulp",
                                     "ns_per_element",
                                     "count_per_element",
                                     "bytes",
                                     "gb_per_second",
                                     "copy_gb_per_second",
                                     "ratio",
                                     "ratio_low",
                                     "ratio_high",
                                     "threshold_percent"};

// Frees the text.
static void put_taken(json_t *object, const char *key, char *text) {
  json_object_set_new(object, key, json_of_text(text));
  g_free(text);
}

// As [x, y], with null for what is infinite.
static void put_pairs(json_t *point, const char *key, const GArray *bins, bool of_counts) {
  g_autoptr(json_t) pairs = json_array();
  EACH_STRUCT(struct bin, bin, bins) {
    json_t *y = of_counts ? json_integer(MAX(bin->count, 0)) : json_of_number(bin->max_ulp);
    json_array_append_new(pairs, json_pack("[o?o?]", json_of_number(bin->at), y));
    json_object_set(point, key, pairs);
  }
}

static json_t *point_of(const struct result *result, const grouping *failed) {
  g_autoptr(json_t) all = record_to_json(&RESULT_RECORD, result);
  json_t *point = json_object();
  for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
    if (!json_object_get(result->unknown, FIELDS[i])) { // else it has the wrong type
      json_object_set(point, FIELDS[i], json_object_get(all, FIELDS[i]));
    }
  }
  json_object_set_new(point, "unit", json_string(unit_of(result)));
  json_object_set_new(point, "sample", json_of_text(result->sample_label));
  json_object_set_new(point, "failed", group_of(failed, result) ? json_true() : NULL);
  json_object_set_new(point, "distance", json_of_number(distance_from_usual(result)));
  put_taken(point, "runs", execution_text(result));
  put_taken(point, "shape", shape_text_of(result));
  put_taken(point, "change", change_text(result));
  put_pairs(point, "histogram", result->histogram, true);
  put_pairs(point, "error_by_input", result->error_by_input, false);
  put_pairs(point, "error_by_length", result->error_by_length, false);
  return point;
}

char *chart_data(const GArray *runs, const GPtrArray *results) {
  g_autoptr(grouping) failed = failed_kernels(results);
  json_t *machines = json_array();
  json_t *points = json_array();
  EACH_STRUCT(struct run, run, runs) {
    json_array_append_new(machines, record_to_json(&MACHINE_RECORD, &run->machine));
  }
  EACH_RESULT(result, results) {
    if (is_measurement(result) || (is_gated(result) && !is_listed(result))) {
      json_array_append_new(points, point_of(result, failed));
    }
  }
  g_autoptr(json_t) data = json_pack("{s:o, s:o}", "runs", machines, "results", points);
  g_autofree char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6));
  g_auto(GStrv) pieces = g_strsplit_set(text, "<", -1);
  return g_strjoinv("\\u003c", pieces);
}
