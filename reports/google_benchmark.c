#include "reports/google_benchmark.h"

#include "reports/groups.h"

static bool has_samples(const json_t *result) {
  return json_array_size(json_object_get(result, "samples_ns_per_element")) > 0;
}

// As in "softmax/f32/default/normal/8x128x49/axis:1".
static char *name_of(const json_t *result, bool with_backend) {
  GString *name = g_string_new(NULL);
  for (const char *const *key = FIELDS(KERNEL_FIELDS, PROBLEM_FIELDS) + !with_backend; *key;
       key++) {
    if (*text_at(result, *key)) {
      g_string_append_printf(name, "/%s", text_at(result, *key));
    } else if (number_at(result, *key) >= 0) {
      g_string_append_printf(name, "/%s:%g", *key, number_at(result, *key));
    }
  }
  return g_string_free(g_string_erase(name, 0, 1), FALSE);
}

static double elements_of(const json_t *result) {
  g_auto(GStrv) extents = g_strsplit(text_at(result, "shape"), "x", -1);
  double elements = 1;
  for (GStrv each = extents; *each; each++) {
    elements *= MAX(g_ascii_strtod(*each, NULL), 1);
  }
  return elements;
}

// The runner reads one clock, so both times are the same.
static json_t *run_of(const json_t *result, const char *name, double ns_per_element) {
  const double nanoseconds = ns_per_element * elements_of(result);
  return json_pack("{s:s, s:s, s:s, s:i, s:i, s:i, s:f, s:f, s:s, s:f}", "name", name, "run_name",
                   name, "run_type", "iteration", "repetitions",
                   (int)json_array_size(json_object_get(result, "samples_ns_per_element")),
                   "threads", 1, "iterations", 1, "real_time", nanoseconds, "cpu_time", nanoseconds,
                   "time_unit", "ns", "items_per_second", 1e9 / ns_per_element);
}

char *google_benchmark_text(const json_t *document) {
  g_autoptr(json_t) timed = results_where(document_results(document), has_samples);
  g_autoptr(json_t) backends = group_by(timed, FIELDS("backend"));
  json_t *runs = json_array();
  FOR_EACH(result, timed) {
    g_autofree char *name = name_of(result, json_array_size(backends) > 1);
    FOR_EACH(sample, json_object_get(result, "samples_ns_per_element")) {
      json_t *run = run_of(result, name, json_number_value(sample));
      put_count(run, "repetition_index", sample_index);
      json_array_append_new(runs, run);
    }
    json_t *median = run_of(result, name, number_at(result, "ns_per_element"));
    put_format(median, "name", "%s_median", name);
    put_text(median, "run_type", "aggregate");
    put_text(median, "aggregate_name", "median");
    put_text(median, "aggregate_unit", "time");
    json_array_append_new(runs, median);
  }
  g_autoptr(json_t) file = json_pack(
      "{s:{s:s, s:s, s:O*}, s:o}", "context", "date", text_at(document, "started"), "executable",
      "ulpbench", "num_cpus", json_object_get(json_object_get(document, "machine"), "processors"),
      "benchmarks", runs);
  return document_text(file);
}
