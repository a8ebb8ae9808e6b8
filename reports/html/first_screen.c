#include "reports/html/first_screen.h"

#include <math.h>

#include "reports/tables/summary.h"
#include "reports/wording.h"

enum { MOST_HEADLINES = 3 };

static void append_setting(GString *page, const struct document *document) {
  g_autofree char *machines = machines_text(document);
  g_autofree char *seed = seed_text(document->seed);
  g_autoptr(GString) run = g_string_new(NULL);
  append_piece(run, ", ",
               *document->version ? intern_format("ulpbench %s", document->version) : "");
  append_piece(run, ", ", *seed ? intern_format("seed %s", seed) : "");
  append_piece(run, ", ", document->started);
  append_markup(page, "<div class=setting><p class=cpu>%s</p><p>%s</p>",
                *machines ? machines : "The files name no CPU", run->str);
  if (*document->candidate) {
    append_markup(page, "<p>%s against %s</p>", document->candidate, document->base);
  }
  g_string_append(page, "</div>\n");
}

// One line to a kernel, so that one kernel's failures do not hide another's.
static void append_headlines(GString *page, const GPtrArray *complaints) {
  g_autoptr(GHashTable) kernels = counter_new();
  size_t shown = 0;
  size_t of_peers = 0;
  EACH_RESULT(result, complaints) {
    g_autofree char *kernel = key_of(result, BY_KERNEL);
    if (is_peer_failure(result)) {
      of_peers++;
    } else if (shown < MOST_HEADLINES && count_occurrence(kernels, kernel) == 1) {
      const char *verdict = complaint_label(result).style;
      g_autofree char *headline = complaint_text(result);
      append_markup(page, "<li><b class=\"%s\">%s</b> <a href=\"#failure-%u\">%s</a>\n", verdict,
                    verdict, result_index + 1, headline);
      shown++;
    }
  }
  if (complaints->len > shown + of_peers) {
    append_markup(page, "<li><a href=\"#failures\">and %zu more</a>\n",
                  complaints->len - shown - of_peers);
  }
  if (of_peers) {
    append_markup(page, "<li><a href=\"#failures\">Not counted: %s of timed peers</a>\n",
                  count_text(of_peers, "failure"));
  }
}

void append_header(GString *page, const struct document *document, const GPtrArray *complaints) {
  const standing overall = standing_of(document);
  g_autofree char *totals = verdict_counts_text(count_verdicts(document->results));
  append_markup(page,
                "<title>%s: ulpbench report</title>\n<header class=\"%s\"><div><h1>%s</h1>"
                "<p class=totals>%s</p></div>\n",
                overall.words, overall.style, overall.words, totals);
  append_setting(page, document);
  g_string_append(page, "<ul>");
  EACH_TEXT(gap, document->gaps) { append_markup(page, "<li class=gap>%s\n", gap); }
  append_headlines(page, complaints);
  g_string_append(page, "</ul></header>\n");
}

static void append_aspect(GString *page, const struct summary_cell *shown) {
  g_string_append(page, "<td>");
  if (!shown->figure) {
    return;
  }
  append_markup(page, "<b class=\"%s\">%s</b> <span>%s</span><small>", shown->style, shown->figure,
                shown->qualifier);
  if (shown->share > 0) {
    append_markup(page, "<i class=\"meter %s\" style=\"--share: %d%%\"></i>", shown->style,
                  (int)ceil(100 * fmin(shown->share, 1)));
  }
  append_markup(page, "%s</small>", shown->source);
}

void append_summary(GString *page, const GPtrArray *results) {
  g_autoptr(GArray) rows = summary_rows(results);
  if (!rows->len) {
    return;
  }
  bool is_used[ASPECTS] = {0};
  g_string_append(page, "<section id=summary aria-label=\"Main figures\"><div class=scroll><table>"
                        "<thead><tr><th>operation");
  for (size_t i = 0; i < ASPECTS; i++) {
    EACH_STRUCT(struct summary_row, row, rows) { is_used[i] |= row->cells[i].figure != NULL; }
    if (is_used[i]) {
      append_markup(page, "<th>%s", ASPECT_HEADINGS[i]);
    }
  }
  g_string_append(page, "<tbody>");
  EACH_STRUCT(struct summary_row, row, rows) {
    append_markup(page, "\n<tr><td><b>%s</b><small>%s</small>", row->op, row->types);
    for (size_t i = 0; i < ASPECTS; i++) {
      if (is_used[i]) {
        append_aspect(page, &row->cells[i]);
      }
    }
  }
  g_autofree char *rules = summary_rules_text(rows);
  append_markup(page, "</table></div><p class=footnote>%s</p></section>\n", rules);
}
