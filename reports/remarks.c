#include "reports/remarks.h"

#include "reports/groups.h"
#include "reports/kinds.h"
#include "reports/wording.h"

static bool is_failed(const json_t *result) {
  return has_text(result, "verdict", "fail") && !is_excused(result);
}

json_t *complaints_of(const json_t *results) {
  json_t *complaints = results_where(results, is_failed);
  g_autoptr(json_t) undecided = results_with(results, "verdict", "inconclusive");
  g_autoptr(json_t) excused = results_where(results, is_excused);
  json_array_extend(complaints, undecided);
  json_array_extend(complaints, excused);
  return complaints;
}

// As in "hvx exp f32 default and 5 more: text".
static json_t *line_about(const json_t *group, const char *text) {
  g_autofree char *subject = subject_text(json_array_get(group, 0));
  return json_array_size(group) > 1
             ? json_sprintf("%s and %zu more: %s", subject, json_array_size(group) - 1, text)
             : json_sprintf("%s: %s", subject, text);
}

json_t *skip_lines(const json_t *results) {
  g_autoptr(json_t) skipped = results_where(results, is_skipped);
  g_autoptr(json_t) groups = group_by(skipped, FIELDS("backend", "reason"));
  json_t *lines = json_array();
  FOR_EACH(group, groups) {
    json_array_append_new(lines, line_about(group, group_text(group, "reason")));
  }
  return lines;
}

json_t *note_lines(const json_t *document) {
  g_autoptr(json_t) groups = json_object();
  FOR_EACH(result, document_results(document)) {
    g_autoptr(json_t) notes = distinct_texts(json_object_get(result, "notes"));
    FOR_EACH(note, notes) { add_to_group(groups, json_string_value(note), result); }
  }
  json_t *lines = distinct_texts(json_object_get(document, "notes"));
  const char *note = NULL;
  const json_t *group = NULL;
  json_object_foreach(groups, note, group) {
    json_array_append_new(lines, line_about(group, note));
  }
  return lines;
}
