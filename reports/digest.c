#include "reports/digest.h"

#include "reports/groups.h"
#include "reports/wording.h"

enum { MOST_MATRIX_CELLS = 10000 };

static bool is_failed(const json_t *result) {
  return has_text(result, "verdict", "fail") && !is_excused(result);
}

static bool is_unremarkable(const json_t *result) {
  return has_text(result, "verdict", "pass") || has_text(result, "verdict", "");
}

static json_t *folded_rows(const table_kind *kind, const json_t *rows) {
  g_autoptr(json_t) foldable = results_where(rows, is_unremarkable);
  g_autoptr(json_t) fine = group_by(foldable, kind->fold_by[0]);
  g_autoptr(json_t) coarse = group_by(foldable, kind->fold_by[1]);
  const json_t *groups = json_array_size(fine) <= MOST_UNFOLDED_ROWS ? fine : coarse;
  json_t *folded = json_array();
  FOR_EACH(group, groups) {
    json_t *shown = json_copy(lowest(group, kind->rank));
    if (json_array_size(group) > 1) {
      put_format(shown, "folded", "%s of %zu", kind->rank_name, json_array_size(group));
    }
    json_array_append_new(folded, shown);
  }
  return folded;
}

sheet *table_of(const table_kind *kind, const json_t *results, bool fold, size_t *hidden) {
  g_autoptr(json_t) all = results_where(results, kind->takes);
  if (!fold || !kind->rank || json_array_size(all) <= MOST_UNFOLDED_ROWS) {
    return sheet_of(kind->title, kind->columns, all);
  }
  g_autoptr(json_t) rows = folded_rows(kind, all);
  *hidden += json_array_size(all) - json_array_size(rows);
  return sheet_of(kind->title, kind->columns, rows);
}

// The gravest thing that can be said of these results.
static cell matrix_cell(const json_t *results) {
  const verdict_counts counts = count_verdicts(results);
  const size_t excused = json_array_size(results) - counts.failed - counts.inconclusive -
                         counts.passed - counts.listed - counts.skipped;
  const struct {
    size_t count;
    const char *words, *verdict;
  } STATES[] = {{counts.failed + excused, " failed", "fail"},
                {counts.inconclusive, " inconclusive", "inconclusive"},
                {counts.passed, " passed", "pass"},
                {counts.listed, "", ""},
                {counts.skipped, " skipped", "skip"}};
  for (size_t i = 0; i < G_N_ELEMENTS(STATES); i++) {
    if (STATES[i].count) {
      return (cell){g_strdup_printf("%zu%s", STATES[i].count, STATES[i].words), true,
                    STATES[i].verdict};
    }
  }
  return (cell){g_strdup("-"), true, ""};
}

static const char *group_text(const json_t *group, const char *key) {
  return text_at(json_array_get(group, 0), key);
}

sheet *matrix_of(const json_t *results) {
  sheet *table = sheet_new("Backends and operations");
  g_autoptr(json_t) backends = group_by(results, FIELDS("backend"));
  g_autoptr(json_t) ops = group_by(results, FIELDS("op"));
  const size_t cells = json_array_size(backends) * json_array_size(ops);
  if (cells < 2 || cells > MOST_MATRIX_CELLS) {
    return table;
  }
  table->width = json_array_size(backends) + 1;
  sheet_add(table, (cell){g_strdup("op"), false, ""});
  FOR_EACH(backend, backends) {
    sheet_add(table, (cell){g_strdup(group_text(backend, "backend")), true, ""});
  }
  FOR_EACH(op, ops) {
    sheet_add(table,
              (cell){g_strdup(*group_text(op, "op") ? group_text(op, "op") : "(any)"), false, ""});
    FOR_EACH(backend, backends) {
      g_autoptr(json_t) own = results_with(op, "backend", group_text(backend, "backend"));
      sheet_add(table, matrix_cell(own));
    }
  }
  return table;
}

sheet *runs_of(const json_t *document) {
  return sheet_of("Machine and seed", RUN_COLUMNS, json_object_get(document, "runs"));
}

sheet *compilers_of(const json_t *results) {
  g_autoptr(json_t) compilers = group_by(results, FIELDS("compiler"));
  g_autoptr(json_t) rows = json_array();
  FOR_EACH(built, compilers) {
    g_autoptr(json_t) backends = group_by(built, FIELDS("backend"));
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH(backend, backends) {
      g_string_append_printf(names, "%s%s", names->len ? ", " : "", group_text(backend, "backend"));
    }
    if (*group_text(built, "compiler")) {
      json_array_append_new(rows, json_pack("{s:s, s:s}", "compiler", group_text(built, "compiler"),
                                            "backends", names->str));
    }
  }
  return sheet_of("Compilers", COMPILER_COLUMNS, rows);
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
  g_autoptr(json_t) skipped = results_with(results, "verdict", "skip");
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
