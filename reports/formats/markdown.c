// A summary that fits in a comment on a pull request. Its first line lets CI find that comment.
#include "reports/formats/writers.h"
#include "reports/remarks.h"
#include "reports/tables/importance.h"
#include "reports/tables/summary.h"
#include "reports/tables/tables.h"
#include "reports/wording.h"

// Sizes in bytes. GitHub takes 65,536 characters; the rest is for headings and closing lines.
enum {
  PAGE_BYTES = 60000,
  COMPLAINT_BYTES = 20000,
  SECTION_BYTES = 8000,
  MOST_DETAIL_BYTES = 4000,
  MOST_CHARACTERS = 400
};

enum { SUMMARY_ROWS = 10 };

static void append_escaped(GString *page, const char *text) {
  const char *end = g_utf8_offset_to_pointer(text, MIN(g_utf8_strlen(text, -1), MOST_CHARACTERS));
  // At the start of a list item, these would begin a block of their own.
  const char *marker = text + strspn(text, " 0123456789");
  for (const char *at = text + strspn(text, " "); at < end; at++) {
    const bool within_word = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
    const bool opens_block = at == marker && strchr("-+.)", *at) && (at[1] == ' ' || at[1] == '-');
    if (*at == '<' || *at == '>') {
      g_string_append(page, *at == '<' ? "&lt;" : "&gt;");
      continue;
    }
    if (strchr("\\`*[]|&~#$", *at) || (*at == '_' && !within_word) || opens_block) {
      g_string_append_c(page, '\\');
    }
    g_string_append_c(page, *at);
  }
  g_string_append(page, *end ? "..." : "");
}

typedef void item_writer(GString *page, const void *items, size_t index);

// Appends items until the next would pass the section's or the page's size, and counts the rest.
static void append_items(GString *page, size_t bytes, item_writer *write, const void *items,
                         size_t count) {
  const size_t limit = MIN(page->len + bytes, PAGE_BYTES);
  for (size_t i = 0; i < count; i++) {
    const size_t before = page->len;
    write(page, items, i);
    if (page->len > limit) {
      g_string_truncate(page, before);
      g_string_append_printf(page, "\n%zu more %s in the HTML and CSV reports.\n", count - i,
                             count - i == 1 ? "is" : "are");
      break;
    }
  }
  g_string_append_c(page, '\n');
}

static void append_bullet(GString *page, const void *lines, size_t index) {
  g_string_append(page, "- ");
  append_escaped(page, ((const GPtrArray *)lines)->pdata[index]);
  g_string_append_c(page, '\n');
}

static void append_complaint(GString *page, const void *complaints, size_t index) {
  const struct result *result = ((const GPtrArray *)complaints)->pdata[index];
  g_autofree char *headline = complaint_text(result);
  g_autofree char *details = failure_lines(result, "  "); // a label starts each, so none is a fence
  g_string_append_printf(page, "- **%s** ", complaint_label(result).words);
  append_escaped(page, headline);
  if (strlen(details) > MOST_DETAIL_BYTES) {
    g_string_append(page, " (details in the HTML report)");
  } else if (*details) {
    g_string_append_printf(page, "\n  ```\n%s  ```", details);
  }
  g_string_append_c(page, '\n');
}

static void append_cells(GString *page, const struct table *table, size_t row) {
  for (size_t i = 0; i < table->width; i++) {
    g_string_append(page, "| ");
    append_escaped(page, table_row(table, row)[i].text);
    g_string_append_c(page, ' ');
  }
  g_string_append(page, "|\n");
}

static void append_row(GString *page, const void *items, size_t index) {
  const struct table *table = items;
  if (index == 0) {
    append_cells(page, table, 0);
    for (size_t i = 0; i < table->width; i++) {
      g_string_append(page, table_row(table, 0)[i].numeric ? "| --: " : "| --- ");
    }
    g_string_append(page, "|\n");
  }
  append_cells(page, table, index + 1);
}

static void append_section(GString *page, const char *title, bool open, item_writer *write,
                           const void *items, size_t count) {
  if (count) {
    g_string_append_printf(page, open ? "### %s\n\n" : "<details><summary>%s</summary>\n\n", title);
    append_items(page, SECTION_BYTES, write, items, count);
    g_string_append(page, open ? "" : "</details>\n\n");
  }
}

// Frees the table.
static void append_table(GString *page, bool open, struct table *taken) {
  g_autoptr(owned_table) table = table_without_details(taken);
  append_section(page, table->title, open, append_row, table, table_rows(table));
}

static void append_summary(GString *page, const GPtrArray *results) {
  g_autoptr(GArray) rows = summary_rows(results);
  g_autofree char *rules = summary_rules_text(rows);
  g_autoptr(GString) footnote = g_string_new(rules);
  if (rows->len > SUMMARY_ROWS) {
    append_piece(
        footnote, " ",
        intern_format("The HTML report has %s.", count_text(rows->len - SUMMARY_ROWS, "more row")));
  }
  append_table(page, true, summary_table(rows, SUMMARY_ROWS));
  if (footnote->len) {
    g_string_append_printf(page, "%s\n\n", footnote->str);
  }
}

void write_markdown(GString *page, const struct document *document) {
  g_autoptr(GPtrArray) results = by_importance(document->results);
  const GPtrArray *gaps = document->gaps;
  g_autofree char *totals = verdict_counts_text(count_verdicts(results));
  g_autofree char *machines = machines_text(document);
  g_autoptr(GPtrArray) complaints = complaints_of(results);
  g_autoptr(GPtrArray) notes = note_lines(document);
  g_autoptr(GPtrArray) skips = skip_lines(results);
  g_string_append_printf(page, "<!-- ulpbench -->\n## ulpbench: %s\n\n%s%s",
                         standing_of(document).words, totals, *machines ? ", on " : "");
  append_escaped(page, machines);
  g_string_append(page, "\n\n");
  append_section(page, "What is missing", true, append_bullet, gaps, gaps->len);
  append_summary(page, results);
  if (complaints->len) {
    append_items(page, COMPLAINT_BYTES, append_complaint, complaints, complaints->len);
  }
  size_t hidden = 0;
  append_table(page, true, table_of(TABLE_GATE, results, true, &hidden));
  append_table(page, true, table_of(TABLE_PICKS, results, true, &hidden));
  append_table(page, true, advice_of(results));
  append_table(page, true, matrix_of(results));
  append_section(page, "Notes", true, append_bullet, notes, notes->len);
  append_section(page, "Skipped", false, append_bullet, skips, skips->len);
  append_table(page, false, runs_of(document));
  append_table(page, false, compilers_of(results));
  for (table_id i = 0; i <= TABLE_COUNTS; i++) {
    append_table(page, false, table_of(i, results, true, &hidden));
  }
  append_table(page, false, parts_of(results));
  if (hidden) {
    g_string_append_printf(page, "The tables fold away %s, which the HTML and CSV reports hold.\n",
                           count_text(hidden, "result"));
  }
}
