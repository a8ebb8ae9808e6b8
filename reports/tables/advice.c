#include "reports/tables/advice.h"

#include <math.h>

#include "reports/groups.h"
#include "reports/kinds.h"
#include "reports/tables/columns.h"

static char *choice_name(const json_t *choice) {
  g_autofree char *backend = backend_text(choice);
  return choice ? g_strjoin(" ", backend, text_at(choice, "variant"), NULL) : g_strdup("");
}

static char *choice_time(const json_t *choice) {
  const double time = number_at(choice, "ns_per_element");
  return isnan(time) ? g_strdup("") : g_strdup_printf("%.3f", time);
}

static const json_t *fastest(const json_t *advice) { return json_object_get(advice, "fastest"); }
static const json_t *closest(const json_t *advice) {
  return json_object_get(advice, "most_accurate");
}
static char *fastest_name(const json_t *advice) { return choice_name(fastest(advice)); }
static char *fastest_time(const json_t *advice) { return choice_time(fastest(advice)); }
static char *fastest_error(const json_t *advice) { return max_error_text(fastest(advice)); }
static char *closest_name(const json_t *advice) { return choice_name(closest(advice)); }
static char *closest_time(const json_t *advice) { return choice_time(closest(advice)); }
static char *closest_error(const json_t *advice) { return max_error_text(closest(advice)); }

static const column ADVICE_COLUMNS[] = {
    {"op", .key = "op"},
    {"types", .key = "types"},
    PROBLEM_COLUMNS,
    {"runs", .text = unusual_execution},
    {"fastest", .text = fastest_name},
    {"ns/element", .format = "", .text = fastest_time},
    {"error", .format = "", .text = fastest_error},
    {"most accurate", .text = closest_name},
    {"ns/element", .format = "", .text = closest_time},
    {"error", .format = "", .text = closest_error},
    {0},
};

json_t *failed_kernels(const json_t *results) {
  g_autoptr(json_t) failed = results_with(results, "verdict", "fail");
  json_t *kernels = json_object();
  FOR_EACH(result, failed) {
    g_autofree char *key = key_of(result, FIELDS(KERNEL_FIELDS));
    put_flag(kernels, key, true);
  }
  return kernels;
}

bool is_among(const json_t *kernels, const json_t *result) {
  g_autofree char *key = key_of(result, FIELDS(KERNEL_FIELDS));
  return flag_at(kernels, key);
}

static json_t *candidates_of(const json_t *results) {
  g_autoptr(json_t) failed = failed_kernels(results);
  json_t *candidates = json_array();
  FOR_EACH(result, results) {
    const bool measured = is_timed(result) || (is_verified(result) && isfinite(max_error(result)));
    if (measured && has_text(result, "verdict", "pass") &&
        has_text(result, "execution", "native") && !is_among(failed, result)) {
      json_array_append(candidates, result);
    }
  }
  return candidates;
}

static json_t *advice_for(const json_t *rivals) {
  g_autoptr(json_t) by_speed = sorted_by(rivals, "ns_per_element"); // settles ties in error
  json_t *fastest = json_array_get(by_speed, 0);
  json_t *closest = lowest(by_speed, max_error);
  json_t *advice = json_copy(fastest);
  json_object_del(advice, "vector_bits");
  json_object_set(advice, "fastest", isnan(cost_of(fastest)) ? NULL : fastest);
  json_object_set(advice, "most_accurate", isfinite(max_error(closest)) ? closest : NULL);
  return advice;
}

sheet *advice_of(const json_t *results) {
  g_autoptr(json_t) candidates = candidates_of(results);
  g_autoptr(json_t) families = group_by(candidates, FIELDS("op", "types"));
  g_autoptr(json_t) rows = json_array();
  g_autoptr(json_t) untimed = json_array(); // these say less, so they come last
  FOR_EACH(family, families) {
    g_autoptr(json_t) timed = results_where(family, is_timed);
    g_autoptr(json_t) problems =
        group_by(json_array_size(timed) ? timed : family, FIELDS(PROBLEM_FIELDS, "target", "cpu"));
    FOR_EACH(rivals, problems) {
      json_array_append_new(json_array_size(timed) ? rows : untimed, advice_for(rivals));
    }
  }
  json_array_extend(rows, untimed);
  return sheet_of("Which variant to use", ADVICE_COLUMNS, rows);
}
