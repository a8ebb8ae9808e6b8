// JUnit XML, with a suite for each backend.
#include "reports/formats/writers.h"
#include "reports/groups.h"
#include "reports/wording.h"

// Jenkins's xUnit schema allows `skipped` on a suite, but not on the root.
static void append_counts(GString *page, verdict_counts counts, size_t gaps, bool of_suite) {
  const size_t skipped = counts.skipped + counts.listed + counts.excused;
  const size_t errors = counts.inconclusive + gaps;
  g_string_append_printf(page, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                         counts.passed + counts.failed + errors + skipped, counts.failed, errors);
  if (of_suite) {
    g_string_append_printf(page, " skipped=\"%zu\"", skipped);
  }
  g_string_append(page, ">\n");
}

// GitLab keeps only one of the cases that share a name.
static char *case_name(const struct result *result, GHashTable *seen) {
  g_autofree char *subject = subject_text(result);
  g_autofree char *execution = execution_text(result);
  GString *name = g_string_new(subject);
  if (*result->input && !result->shape.operands) {
    g_string_append_printf(name, " on %s", result->input);
  }
  g_string_append_printf(name, *execution ? " [%s]" : "%s", execution);
  append_piece(name, " ", CHECK_NAMES[result->gate.check]);
  g_autofree char *key = g_strconcat(KIND_NAMES[result->kind], name->str, NULL);
  const size_t count = count_occurrence(seen, key);
  if (count > 1) {
    g_string_append_printf(name, " #%zu", count);
  }
  return g_string_free(name, FALSE);
}

static void append_verdict(GString *page, const struct result *result) {
  const char *reason = result->reason;
  g_autofree char *complaint = complaint_text(result);
  g_autofree char *details = failure_lines(result, "");
  if (is_accepted(result)) {
    g_autofree char *acceptance = acceptance_text(result);
    append_markup(page, "<skipped message=\"accepted failure: %s\">%s\n%s</skipped>", acceptance,
                  complaint, details);
  } else if (is_excused(result)) {
    append_markup(page, "<skipped message=\"%s\"/>", complaint);
  } else if (is_failure(result)) {
    const char *kind = result->failure.kind;
    append_markup(page, "<failure type=\"%s\" message=\"%s\">%s\n%s</failure>",
                  *kind ? kind : "fail", reason, complaint, details);
  } else if (is_inconclusive(result)) {
    append_markup(page, "<error type=\"inconclusive\" message=\"%s\">%s\n%s</error>", reason,
                  complaint, details);
  } else if (!is_pass(result)) {
    append_markup(page, "<skipped message=\"%s\"/>", *reason ? reason : "not checked");
  }
}

static void append_case(GString *page, const struct result *result, GHashTable *seen) {
  g_autofree char *name = case_name(result, seen);
  g_autofree char *error = error_text(result, result->max_ulp);
  append_markup(page, "  <testcase classname=\"%s.%s\" name=\"%s\">",
                result->kind ? KIND_NAMES[result->kind] : "ulpbench", result->backend, name);
  append_verdict(page, result);
  if (*error) {
    append_markup(page, "<system-out>max error %s</system-out>", error);
  }
  g_string_append(page, "</testcase>\n");
}

void write_junit(GString *page, const struct document *document) {
  const GPtrArray *gaps = document->gaps;
  g_string_append(page,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ulpbench\"");
  append_counts(page, count_verdicts(document->results), gaps->len, false);
  if (gaps->len) {
    g_string_append(page, " <testsuite name=\"report\"");
    append_counts(page, (verdict_counts){0}, gaps->len, true);
    EACH_TEXT(gap, gaps) {
      append_markup(page,
                    "  <testcase classname=\"report\" name=\"%s\"><error type=\"incomplete\" "
                    "message=\"%s\">Incomplete: %s</error></testcase>\n",
                    gap, gap, gap);
    }
    g_string_append(page, " </testsuite>\n");
  }
  g_autoptr(grouping) suites = group_by(document->results, BY_BACKEND);
  g_autoptr(GHashTable) seen = counter_new();
  EACH_GROUP(suite, suites) {
    append_markup(page, " <testsuite name=\"%s\"", first_of(suite)->backend);
    append_counts(page, count_verdicts(suite), 0, true);
    EACH_RESULT(result, suite) { append_case(page, result, seen); }
    g_string_append(page, " </testsuite>\n");
  }
  g_string_append(page, "</testsuites>\n");
}
