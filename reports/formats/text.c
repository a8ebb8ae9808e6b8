#include "reports/formats/text.h"

#include "reports/formats/colour.h"
#include "reports/formats/headline.h"
#include "reports/formats/loops.h"
#include "reports/formats/presentable.h"
#include "reports/formats/text_table.h"
#include "reports/formats/wrapping.h"
#include "reports/remarks.h"
#include "reports/tables/tables.h"
#include "reports/wording.h"

enum { MOST_NOTES = 20, INDENT = 5 };

typedef struct {
  FILE *stream;
  bool verbose;
  bool folds_peers; // their failures get a line for each peer, in place of a block each
  size_t hidden;    // rows and notes that `verbose` would add
} printer;

static void print_sentence(const printer *out, const char *style, const char *text) {
  colour_begin(out->stream, style);
  print_wrapped(out->stream, 0, INDENT, text);
  colour_end(out->stream, style);
}

// As in "FAIL subject text". The text gets a line of its own unless both fit on one.
static void print_labelled(const printer *out, standing label, const char *subject,
                           const char *text) {
  const size_t start = strlen(label.words) + 1;
  g_autofree char *both = g_strconcat(subject, *subject ? " " : "", text, NULL);
  colour_begin(out->stream, label.style);
  fputs(label.words, out->stream);
  colour_end(out->stream, label.style);
  fputc(' ', out->stream);
  if (!*subject || start + text_width(both) <= LINE_WIDTH) {
    print_wrapped(out->stream, start, INDENT, both);
  } else {
    print_wrapped(out->stream, start, INDENT, subject);
    fprintf(out->stream, "%*s", INDENT, "");
    print_wrapped(out->stream, INDENT, INDENT, text);
  }
}

static void print_detail(const printer *out, const struct detail *detail) {
  const size_t start = INDENT + strlen(detail->label) + strlen(": ");
  fprintf(out->stream, "%*s%s: ", INDENT, "", detail->label);
  if (detail->is_for_shell) {
    print_command(out->stream, start, detail->text);
  } else {
    print_wrapped(out->stream, start, INDENT + 2, detail->text);
  }
}

// How the others ran, less the emulator if it is the first's, as in "256 bits; 512 bits".
static char *other_sites_text(const GPtrArray *alike) {
  g_autofree char *first = execution_text(first_of(alike));
  const size_t shared = strcspn(first, ",") + strlen(", ");
  GString *text = g_string_new(NULL);
  for (guint i = 1; i < alike->len; i++) {
    g_autofree char *own = execution_text(alike->pdata[i]);
    const bool is_alike = strlen(own) > shared && strncmp(own, first, shared) == 0;
    append_piece(text, "; ", own + (is_alike ? shared : 0));
  }
  return g_string_free(text, FALSE);
}

static void print_complaint(const printer *out, const GPtrArray *alike) {
  const struct result *result = first_of(alike);
  g_autofree char *subject = complaint_subject(result);
  g_autofree char *reason = complaint_reason(result);
  g_autofree char *others = other_sites_text(alike);
  g_autoptr(GArray) details = failure_details(result);
  g_array_prepend_vals(details, &(struct detail){.label = "also at", .text = others}, *others != 0);
  print_labelled(out, complaint_label(result), subject, reason);
  EACH_STRUCT(struct detail, detail, details) { print_detail(out, detail); }
  fputc('\n', out->stream);
}

// Unless verbose, one block stands for a kernel's failures that differ only in the vectors' length.
static void print_complaints(printer *out, const GPtrArray *results) {
  g_autoptr(GPtrArray) complaints = complaints_of(results);
  g_autoptr(grouping) blocks = grouping_new(0);
  EACH_RESULT(result, complaints) {
    if (out->folds_peers && is_peer_failure(result)) {
      out->hidden++;
      continue;
    }
    g_autofree char *fault =
        key_of(result, BY_KIND | BY_KERNEL | BY_PROBLEM | BY_CHECK | BY_REASON);
    const bool folds = !out->verbose && result->vector_bits;
    g_autofree char *key =
        g_strdup_printf("%u %s %s%s", folds ? 0 : result_index + 1, complaint_label(result).words,
                        fault, result->failure.cause);
    grouping_add(blocks, key, result);
  }
  EACH_GROUP(alike, blocks) { print_complaint(out, alike); }
}

// Frees the table.
static void show_table(const printer *out, struct table *taken) {
  g_autoptr(owned_table) table = taken;
  print_table(out->stream, table, out->verbose);
}

// A long table gives way to a grid, with a column for each backend. A list keeps its claims for as
// long as folding can make it short.
static void show_results(printer *out, table_id id, const GPtrArray *results) {
  size_t hidden = 0;
  g_autoptr(owned_table) table = table_of(id, results, !out->verbose, &hidden);
  const bool is_long = table_rows(table) + (id == TABLE_KERNELS ? 0 : hidden) > MOST_UNFOLDED_ROWS;
  g_autoptr(owned_table) grid = is_long && !out->verbose ? grid_of(id, results) : NULL;
  if (grid) {
    out->hidden += hidden + table_rows(table);
    show_table(out, g_steal_pointer(&grid));
    return;
  }
  out->hidden += hidden;
  show_table(out, g_steal_pointer(&table));
  if (id == TABLE_SPEED && hidden) { // folding may have hidden the winner of each problem
    g_autoptr(owned_table) advice = advice_of(results);
    if (table_rows(advice) <= MOST_UNFOLDED_ROWS) {
      show_table(out, g_steal_pointer(&advice));
    }
  }
}

static void show_tables(printer *out, const GPtrArray *results) {
  for (table_id id = 0; id < TABLE_ID_COUNT; id++) {
    show_results(out, id, results);
  }
  if (out->verbose) {
    show_table(out, parts_of(results));
  }
  if (count_verdicts(results).listed > MOST_UNFOLDED_ROWS) {
    show_table(out, matrix_of(results));
  }
}

static void print_remarks(printer *out, standing label, const GArray *remarks, size_t most) {
  EACH_STRUCT(struct remark, remark, remarks) {
    if (out->verbose || remark_index < most) {
      g_autofree char *subject = g_strconcat(remark->subject, *remark->subject ? ":" : "", NULL);
      print_labelled(out, label, remark->is_of_all ? "" : subject, remark->text);
    } else {
      out->hidden++;
    }
  }
}

static void print_totals(const printer *out, const struct document *document, const char *style) {
  const verdict_counts counts = count_verdicts(document->results);
  g_autofree char *totals = verdict_counts_text(counts);
  g_autofree char *seed = seed_text(document->seed);
  g_autofree char *seeded = g_strdup_printf(" (seed %s)", seed);
  g_autofree char *line = g_strconcat(document->complete ? "" : "Incomplete: ", totals,
                                      *seed && !counts.listed ? seeded : "", NULL);
  print_sentence(out, style, line);
}

static bool is_measured_subject(const struct result *result) {
  return is_measurement(result) && is_subject(result);
}

void print_document(FILE *stream, const struct document *document, bool verbose) {
  printer out = {.stream = stream,
                 .verbose = verbose,
                 .folds_peers = !verbose && first_where(document->results, is_measured_subject)};
  g_autoptr(owned_document) shown = presentable(document);
  const GPtrArray *results = shown->results;
  const char *style = count_verdicts(results).listed ? "" : standing_of(shown).style;
  g_autofree char *headline = headline_of(shown);
  g_autoptr(GArray) notes = note_remarks(shown);
  g_autoptr(GArray) skips = skip_remarks(results);
  print_sentence(&out, style, headline);
  fputc('\n', stream);
  print_complaints(&out, results);
  show_tables(&out, results);
  if (verbose) {
    print_loops(stream, results);
  }
  print_remarks(&out, (standing){"", "note"}, notes, MOST_NOTES);
  if (out.folds_peers) {
    g_autoptr(GArray) peers = peer_remarks(results);
    print_remarks(&out, (standing){"", "peer"}, peers, SIZE_MAX);
  }
  print_remarks(&out, (standing){"skip", "skip"}, skips, SIZE_MAX);
  if (out.hidden) {
    fprintf(stream, "--verbose shows %zu more %s.\n", out.hidden,
            out.hidden == 1 ? "result or note" : "results and notes");
  }
  EACH_TEXT(gap, shown->gaps) {
    print_labelled(&out, (standing){"incomplete", "INCOMPLETE"}, "", gap);
  }
  print_totals(&out, shown, style);
}
