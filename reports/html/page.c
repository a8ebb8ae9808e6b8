#include "reports/html/page.h"

#include "reports/html/chart_data.h"
#include "reports/html/first_screen.h"
#include "reports/html/packing.h"
#include "reports/remarks.h"
#include "reports/tables/importance.h"
#include "reports/tables/tables.h"
#include "reports/wording.h"

#define INCLUDE(file) ".incbin \"" PAGE_SOURCES "/" file "\"\n"
#define EMBED(name, files)                                                                         \
  __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection");                      \
  extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(PAGE_STYLE, INCLUDE("page.css"));
EMBED(PAGE_SCRIPT, INCLUDE("unpack.js") INCLUDE("dom.js") INCLUDE("plot.js") INCLUDE("results.js")
                       INCLUDE("series.js") INCLUDE("speed_charts.js") INCLUDE("error_charts.js")
                           INCLUDE("panels.js") INCLUDE("tables.js") INCLUDE("nav.js"));

enum { OPEN_ITEMS = 4, LONG_CELL = 44 };

static void append_cell(GString *page, const char *tag, const cell *next) {
  const char *wrapping = strlen(next->text) > LONG_CELL ? "long " : "";
  g_autofree char *classes = g_strconcat(next->numeric ? "number " : wrapping,
                                         next->role == ROLE_DETAIL ? "detail" : next->style, NULL);
  g_autofree char *text = g_markup_escape_text(next->text, -1);
  g_string_append_printf(page, *g_strchomp(classes) ? "<%s class=\"%s\">%s" : "<%s%s>%s", tag,
                         classes, text);
}

// Frees the table.
static void append_table(GString *page, const char *id, const char *lead, struct table *taken) {
  g_autoptr(owned_table) table = taken;
  if (!table_rows(table)) {
    return;
  }
  append_markup(page, "<section id=\"%s\"><h2>%s</h2>", id, table->title);
  if (lead) {
    append_markup(page, "<p class=lead>%s</p>", lead);
  }
  g_string_append(page, "<div class=scroll tabindex=0><table><thead>");
  for (size_t row = 0; row <= table_rows(table); row++) {
    g_string_append(page, row == 1 ? "<tbody>\n<tr>" : "\n<tr>");
    for (size_t i = 0; i < table->width; i++) {
      append_cell(page, row ? "td" : "th", &table_row(table, row)[i]);
    }
  }
  g_string_append(page, "</table></div></section>\n");
}

static void append_results(GString *page, const char *id, table_id which,
                           const GPtrArray *results) {
  append_table(page, id, NULL, table_of(which, results, false, NULL));
}

// A long list keeps all but its first items closed.
static void append_list(GString *page, const char *id, const char *title, const GPtrArray *items,
                        void (*append_item)(GString *page, const void *item, size_t index)) {
  const size_t count = items->len;
  if (!count) {
    return;
  }
  append_markup(page, "<section id=\"%s\"><h2>%s</h2>\n", id, title);
  EACH_POINTER(void, item, items) {
    if (item_index == OPEN_ITEMS) {
      append_markup(page, "<details><summary>%zu more</summary>\n", count - OPEN_ITEMS);
    }
    append_item(page, item, item_index);
  }
  g_string_append(page, count > OPEN_ITEMS ? "</details></section>\n" : "</section>\n");
}

static void append_line(GString *page, const void *line, size_t index) {
  (void)index;
  append_markup(page, "<p class=line>%s</p>\n", (const char *)line);
}

static void append_complaint(GString *page, const void *item, size_t index) {
  const struct result *result = item;
  const char *verdict = complaint_label(result).style;
  g_autofree char *headline = complaint_text(result);
  g_autoptr(GArray) details = failure_details(result);
  append_markup(page, "<article id=\"failure-%zu\"><p><b class=\"%s\">%s</b> %s</p><dl>", index + 1,
                verdict, verdict, headline);
  EACH_STRUCT(struct detail, detail, details) {
    append_markup(page, "<dt>%s<dd class=\"%s\">%s", detail->label, detail->label, detail->text);
  }
  g_string_append(page, "</dl></article>\n");
}

static void append_complaints(GString *page, const GPtrArray *complaints) {
  append_list(page, "failures",
              first_where(complaints, is_inconclusive) ? "Failed or inconclusive" : "Failures",
              complaints, append_complaint);
}

static void append_parts(GString *page, const GPtrArray *results) {
  g_autoptr(GString) section = g_string_new(NULL);
  append_table(section, "parts",
               "Each kernel's search for its own worst input is in its totals, but in no part.",
               parts_of(results));
  append_packed(page, section->str);
}

static void append_scripts(GString *page, const GArray *runs, const GPtrArray *results) {
  g_autofree char *data = chart_data(runs, results);
  g_autofree char *element =
      g_strdup_printf("<script id=data type=application/json>%s</script>\n", data);
  append_packed(page, element);
  g_string_append_printf(page, "<script type=module>\n%s</script>\n", PAGE_SCRIPT);
}

void write_html(GString *page, const struct document *document) {
  g_autoptr(GPtrArray) results = by_importance(document->results);
  g_autoptr(GPtrArray) complaints = complaints_of(results);
  g_autoptr(GPtrArray) notes = note_lines(document);
  g_autoptr(GPtrArray) skips = skip_lines(results);
  g_string_append_printf(
      page,
      "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
      "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<style>\n%s</style>\n",
      PAGE_STYLE);
  append_header(page, document, complaints);
  g_string_append(page, "<nav></nav><main>\n");
  append_summary(page, results);
  append_results(page, "picks", TABLE_PICKS, results);
  g_string_append(page, "<div id=gate-chart></div>\n");
  const bool is_urgent =
      first_where(complaints, is_counted_failure) || first_where(complaints, is_inconclusive);
  if (is_urgent) {
    append_complaints(page, complaints);
  }
  append_results(page, "gate", TABLE_GATE, results);
  g_string_append(
      page, "<div id=charts><noscript><p>The charts, and a long table of error in parts, need "
            "JavaScript.</noscript></div>\n");
  append_table(page, "advice",
               "Among native kernels that failed nowhere in this report. The error is the largest "
               "on that problem.",
               advice_of(results));
  append_table(page, "matrix", NULL, matrix_of(results));
  if (!is_urgent) {
    append_complaints(page, complaints);
  }
  append_list(page, "notes", "Notes", notes, append_line);
  append_list(page, "skips", "Skipped", skips, append_line);
  append_results(page, "accuracy", TABLE_ACCURACY, results);
  append_parts(page, results);
  append_results(page, "speed", TABLE_SPEED, results);
  append_results(page, "counts", TABLE_COUNTS, results);
  append_results(page, "kernels", TABLE_KERNELS, results);
  append_table(page, "machine", NULL, runs_of(document));
  append_table(page, "compilers", NULL, compilers_of(results));
  g_string_append(page, "</main>\n");
  append_scripts(page, document->runs, results);
}
