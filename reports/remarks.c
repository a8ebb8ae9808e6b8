#include "reports/remarks.h"

#include "reports/wording.h"

GPtrArray *complaints_of(const GPtrArray *results) {
  GPtrArray *complaints = results_where(results, is_counted_failure);
  g_ptr_array_extend_and_steal(complaints, results_where(results, is_inconclusive));
  g_ptr_array_extend_and_steal(complaints, results_where(results, is_excused));
  return complaints;
}

// As in "hvx exp f32 default and 5 more: text".
static void add_line(GPtrArray *lines, const GPtrArray *group, const char *text) {
  g_autofree char *subject = subject_text(first_of(group));
  g_autofree char *others = g_strdup_printf(" and %u more", group->len - 1);
  add_text(lines, "%s%s: %s", subject, group->len > 1 ? others : "", text);
}

GPtrArray *skip_lines(const GPtrArray *results) {
  g_autoptr(GPtrArray) skipped = results_where(results, is_skipped);
  g_autoptr(grouping) groups = group_by(skipped, BY_BACKEND | BY_REASON);
  GPtrArray *lines = g_ptr_array_new();
  EACH_GROUP(group, groups) { add_line(lines, group, first_of(group)->reason); }
  return lines;
}

GPtrArray *note_lines(const struct document *document) {
  g_autoptr(grouping) groups = grouping_new(0);
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  EACH_RESULT(result, document->results) {
    g_autoptr(GPtrArray) own = distinct_texts(result->notes);
    if (is_of_unknown_kind(result)) {
      add_text(own, "is in no table, since this version does not know its `kind`");
    }
    EACH_TEXT(note, own) { grouping_add(groups, note, result); }
    g_ptr_array_extend(all, own, NULL, NULL);
  }
  g_autoptr(GPtrArray) notes = distinct_texts(all);
  GPtrArray *lines = distinct_texts(document->notes);
  // The groups too are in the order in which their notes first came.
  EACH_TEXT(note, notes) { add_line(lines, groups->all->pdata[note_index], note); }
  return lines;
}
