#include "reports/wording.h"

#include <math.h>

char *execution_text(const json_t *result) {
  GString *text = g_string_new(text_at(result, "execution"));
  const char *place =
      has_text(result, "target", "this CPU") ? text_at(result, "cpu") : text_at(result, "target");
  if (*place) {
    g_string_append_printf(text, ": %s", place);
  }
  if (number_at(result, "vector_bits") > 0) {
    g_string_append_printf(text, ", %g bits", number_at(result, "vector_bits"));
  }
  return g_string_free(text, FALSE);
}

char *shape_text_of(const json_t *result) {
  GString *text = g_string_new(text_at(result, "shape"));
  if (number_at(result, "axis") >= 0) {
    g_string_append_printf(text, ", axis %g", number_at(result, "axis"));
  }
  if (*text_at(result, "layout")) {
    g_string_append_printf(text, ", %s", text_at(result, "layout"));
  }
  if (number_at(result, "offset") > 0) {
    g_string_append_printf(text, ", offset %g", number_at(result, "offset"));
  }
  return g_string_free(text, FALSE);
}

char *subject_text(const json_t *result) {
  static const char *const KEYS[] = {"op", "types", "variant", "params"};
  GString *text = g_string_new(text_at(result, "backend"));
  for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
    if (*text_at(result, KEYS[i])) {
      g_string_append_printf(text, " %s", text_at(result, KEYS[i]));
    }
  }
  if (*text_at(result, "shape")) {
    g_autofree char *extents = shape_text_of(result);
    g_string_append_printf(text, *text_at(result, "input") ? " on %s (%s)" : " on %s%s",
                           text_at(result, "input"), extents);
  }
  if (number_at(result, "threads") > 1) {
    g_string_append_printf(text, " with %g threads", number_at(result, "threads"));
  }
  return g_string_free(text, FALSE);
}

const char *unit_of(const json_t *result) {
  return *text_at(result, "unit") ? text_at(result, "unit") : "ULP";
}

char *seed_text(const json_t *run) {
  const json_t *seed = json_object_get(run, "seed");
  return json_is_integer(seed) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(seed))
                               : g_strdup("");
}

char *error_text(const json_t *result, double error) {
  return isnan(error)
             ? g_strdup("")
             : g_strdup_printf(fabs(error) < 1000 ? "%.3f %s" : "%.3g %s", error, unit_of(result));
}

char *change_text(const json_t *result) {
  const double change = 100 * (number_at(result, "ratio") - 1);
  const double low = 100 * (number_at(result, "ratio_low") - 1);
  const double high = 100 * (number_at(result, "ratio_high") - 1);
  if (isnan(change)) {
    return g_strdup("");
  }
  return low < high ? g_strdup_printf("%+.1f%% (%+.1f%% to %+.1f%%)", change, low, high)
                    : g_strdup_printf("%+.1f%%", change);
}

char *complaint_text(const json_t *result) {
  g_autofree char *subject = subject_text(result);
  g_autofree char *execution = execution_text(result);
  GString *text = g_string_new(subject);
  g_string_append_printf(text, *execution ? " [%s]" : ":%s", execution);
  g_string_append_printf(text, " %s%s", text_at(result, "reason"),
                         is_excused(result) ? " (a peer: not counted)" : "");
  return g_string_free(text, FALSE);
}

static void add_detail(json_t *details, const char *label, const char *text) {
  if (*text) {
    json_array_append_new(details, json_pack("{s:s, s:s}", "label", label, "text", text));
  }
}

static char *element_text(const json_t *failure) {
  if (!*text_at(failure, "element")) {
    return g_strdup("");
  }
  const char *input = text_at(failure, "input");
  return g_strdup_printf("%s: got %s, exact %s%s%s", text_at(failure, "element"),
                         text_at(failure, "got"), text_at(failure, "exact"),
                         *input ? ", input " : "", input);
}

json_t *failure_details(const json_t *result) {
  const json_t *failure = json_object_get(result, "failure");
  g_autofree char *element = element_text(failure);
  g_autofree char *change = change_text(result);
  g_autoptr(GString) values = g_string_new(NULL);
  FOR_EACH(value, json_object_get(failure, "values")) {
    if (json_is_string(value)) {
      g_string_append_printf(values, "%s%s", values->len ? ", " : "", json_string_value(value));
    }
  }
  json_t *details = json_array();
  add_detail(details, "cause", text_at(failure, "cause"));
  add_detail(details, "change", change);
  add_detail(details, "element", element);
  add_detail(details, "values", values->str);
  const char *way_back = *text_at(failure, "replay") ? "replay" : "case";
  add_detail(details, way_back, text_at(failure, way_back));
  return details;
}

char *failure_lines(const json_t *result, const char *indent) {
  g_autoptr(json_t) details = failure_details(result);
  GString *lines = g_string_new(NULL);
  FOR_EACH(detail, details) {
    g_string_append_printf(lines, "%s%s: %s\n", indent, text_at(detail, "label"),
                           text_at(detail, "text"));
  }
  return g_string_free(lines, FALSE);
}

standing standing_of(const json_t *document) {
  const verdict_counts counts = count_verdicts(document_results(document));
  if (!flag_at(document, "complete")) {
    return (standing){"incomplete", counts.failed ? "Incomplete, with failures" : "Incomplete"};
  }
  if (counts.failed) {
    return (standing){"fail", "Failed"};
  }
  if (counts.inconclusive) {
    return (standing){"inconclusive", "Inconclusive"};
  }
  return counts.passed ? (standing){"pass", "Passed"} : (standing){"skip", "Nothing was checked"};
}
