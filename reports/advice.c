#include "reports/advice.h"

#include <math.h>

#include "reports/columns.h"
#include "reports/groups.h"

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
    const bool measured =
        TABLE_KINDS[TABLE_SPEED].takes(result) ||
        (TABLE_KINDS[TABLE_ACCURACY].takes(result) && isfinite(max_error(result)));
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
    g_autoptr(json_t) timed = results_where(family, TABLE_KINDS[TABLE_SPEED].takes);
    g_autoptr(json_t) problems =
        group_by(json_array_size(timed) ? timed : family, FIELDS(PROBLEM_FIELDS, "target", "cpu"));
    FOR_EACH(rivals, problems) {
      json_array_append_new(json_array_size(timed) ? rows : untimed, advice_for(rivals));
    }
  }
  json_array_extend(rows, untimed);
  return sheet_of("Which variant to use", ADVICE_COLUMNS, rows);
}
