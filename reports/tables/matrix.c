#include "reports/tables/tables.h"

#include "reports/wording.h"

enum { MOST_MATRIX_CELLS = 10000 };

// Empty unless the report has figures from different samples.
static char *samples_text(const GPtrArray *results) {
  g_autoptr(GPtrArray) verified = results_where(results, is_verified);
  g_autoptr(grouping) samples = group_by(verified, BY_SAMPLE);
  const char *label = samples->all->len > 1
                          ? "several samples"
                          : (verified->len ? first_of(verified)->sample_label : "");
  return *label ? g_strdup_printf(" (%s)", label) : g_strdup("");
}

// The count of their gravest verdict.
static void add_cell(struct table *table, const GPtrArray *results) {
  g_autoptr(GArray) phrases = verdict_phrases(results);
  const struct verdict_phrase *gravest = &g_array_index(phrases, struct verdict_phrase, 0);
  g_autofree char *samples = samples_text(results);
  table_add(table, g_strconcat(gravest->text, samples, NULL), gravest->style);
}

struct table *matrix_of(const GPtrArray *results) {
  struct table *table = table_new("Backends and operations");
  g_autoptr(grouping) backends = group_by(results, BY_BACKEND);
  g_autoptr(grouping) ops = group_by(results, BY_OP);
  const size_t cells = (size_t)backends->all->len * ops->all->len;
  if (cells < 2 || cells > MOST_MATRIX_CELLS) {
    return table;
  }
  table_add_headings(table, (const column[]){{"op", .role = ROLE_NAME}, {0}});
  EACH_GROUP(backend, backends) {
    table_add_heading(table, g_strdup(first_of(backend)->backend), true);
  }
  EACH_GROUP(op, ops) {
    table_add(table, g_strdup(op_label(first_of(op))), "");
    g_autoptr(grouping) of_op = group_by(op, BY_BACKEND);
    EACH_GROUP(backend, backends) {
      const GPtrArray *own = group_of(of_op, first_of(backend));
      if (own) {
        add_cell(table, own);
      } else {
        table_add(table, g_strdup("-"), "");
      }
    }
  }
  return table;
}
