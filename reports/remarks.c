#include "reports/remarks.h"

#include "reports/wording.h"

GPtrArray *complaints_of(const GPtrArray *results) {
  GPtrArray *complaints = results_where(results, is_counted_failure);
  g_ptr_array_extend_and_steal(complaints, results_where(results, is_inconclusive));
  g_ptr_array_extend_and_steal(complaints, results_where(results, is_excused));
  return complaints;
}

static struct remark remark_on(const GPtrArray *group, const char *text) {
  g_autofree char *subject = group_subject_text(group);
  return (struct remark){.subject = intern(subject), .text = text};
}

GArray *skip_remarks(const GPtrArray *results) {
  g_autoptr(GPtrArray) skipped = results_where(results, is_skipped);
  g_autoptr(grouping) groups = group_by(skipped, BY_BACKEND | BY_REASON);
  GArray *remarks = g_array_new(FALSE, FALSE, sizeof(struct remark));
  EACH_GROUP(group, groups) {
    const struct remark remark = remark_on(group, first_of(group)->reason);
    g_array_append_val(remarks, remark);
  }
  return remarks;
}

GArray *peer_remarks(const GPtrArray *results) {
  g_autoptr(GPtrArray) failures = results_where(results, is_peer_failure);
  g_autoptr(grouping) peers = group_by(failures, BY_BACKEND);
  GArray *remarks = g_array_new(FALSE, FALSE, sizeof(struct remark));
  EACH_GROUP(peer, peers) {
    g_autoptr(grouping) ops = group_by(peer, BY_OP);
    g_autoptr(GString) names = g_string_new(NULL);
    EACH_GROUP(op, ops) { append_piece(names, ", ", first_of(op)->op); }
    const struct remark remark = {
        .subject = first_of(peer)->backend,
        .text =
            intern_format("%s, not counted, in %s", count_text(peer->len, "failure"), names->str)};
    g_array_append_val(remarks, remark);
  }
  return remarks;
}

GArray *note_remarks(const struct document *document) {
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
  g_autoptr(GPtrArray) of_run = distinct_texts(document->notes);
  GArray *remarks = g_array_new(FALSE, FALSE, sizeof(struct remark));
  EACH_TEXT(note, of_run) {
    g_array_append_vals(remarks, &(struct remark){.subject = "", .text = note}, 1);
  }
  // The groups too are in the order in which their notes first came.
  EACH_TEXT(note, notes) {
    const GPtrArray *group = groups->all->pdata[note_index];
    struct remark remark = remark_on(group, note);
    remark.is_of_all = group->len == document->results->len;
    g_array_append_val(remarks, remark);
  }
  return remarks;
}

// Frees the remarks.
static GPtrArray *lines_of(GArray *taken) {
  g_autoptr(GArray) remarks = taken;
  GPtrArray *lines = g_ptr_array_new();
  EACH_STRUCT(struct remark, remark, remarks) {
    add_text(lines, "%s%s%s", remark->subject, *remark->subject ? ": " : "", remark->text);
  }
  return lines;
}

GPtrArray *skip_lines(const GPtrArray *results) { return lines_of(skip_remarks(results)); }
GPtrArray *note_lines(const struct document *document) { return lines_of(note_remarks(document)); }
