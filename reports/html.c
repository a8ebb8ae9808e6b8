#include "reports/html.h"

#include "reports/digest.h"
#include "reports/results.h"

static const char HEAD[] =
    "<!doctype html>\n<html lang=en><meta charset=utf-8>"
    "<meta name=viewport content='width=device-width,initial-scale=1'><title>ulpbench "
    "report</title>\n"
    "<style>:root{color-scheme:light dark}body{font:15px/1.45 system-ui,sans-serif;margin:2em}"
    "div{overflow-x:auto}table{border-collapse:collapse;white-space:nowrap}"
    "td,th{padding:.15em .7em;text-align:left;border-bottom:1px solid #8884}"
    ".number{text-align:right;font-variant-numeric:tabular-nums}.fail{color:#d33}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere}</style>\n";

// Every argument is escaped.
G_GNUC_PRINTF(2, 3) static void append(GString *page, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(page, text);
}

static void append_table(GString *page, const table_kind *kind, const json_t *rows) {
  g_autoptr(GPtrArray) columns = g_ptr_array_new();
  append(page, "<h2>%s</h2>\n<div><table><tr>", kind->title);
  for (const column *each = kind->columns; each->heading; each++) {
    if (column_is_used(each, rows)) {
      g_ptr_array_add(columns, (void *)each);
      append(page, "<th class='%s'>%s", each->format ? "number" : "", each->heading);
    }
  }
  for (size_t row = 0; row < json_array_size(rows); row++) {
    append(page, "\n<tr class='%s'>", text_at(json_array_get(rows, row), "verdict"));
    for (guint i = 0; i < columns->len; i++) {
      const column *each = columns->pdata[i];
      g_autofree char *text = cell_text(each, json_array_get(rows, row));
      append(page, each->format ? "<td class=number>%s" : "<td>%s", text);
    }
  }
  g_string_append(page, "\n</table></div>\n");
}

char *html_report(const json_t *documents) {
  GString *page = g_string_new(HEAD);
  json_t *results = json_array();
  bool complete = true;
  for (size_t i = 0; i < json_array_size(documents); i++) {
    json_array_extend(results, document_results(json_array_get(documents, i)));
    complete &= json_is_true(json_object_get(json_array_get(documents, i), "complete"));
  }
  g_autofree char *totals = verdict_counts_text(count_verdicts(results));
  append(page, "<h1>%s%s</h1>\n", complete ? "" : "Incomplete: ", totals);
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i);
    if (has_text(result, "verdict", "fail")) {
      g_autofree char *subject = subject_text(result);
      g_autofree char *details = failure_details(result);
      append(page, "<p class=fail>%s %s<pre>%s</pre>\n", subject, text_at(result, "reason"),
             details);
    }
  }
  g_auto(GStrv) skips = skip_lines(results);
  for (GStrv line = skips; *line; line++) {
    append(page, "<p>Skipped: %s\n", *line);
  }
  for (const table_kind *kind = TABLE_KINDS; kind->title; kind++) {
    json_t *rows = rows_of(kind, results);
    if (json_array_size(rows)) {
      append_table(page, kind, rows);
    }
    json_decref(rows);
  }
  json_decref(results);
  return g_string_free(page, FALSE);
}
