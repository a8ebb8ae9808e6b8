// JUnit XML, with a suite for each backend.
#include "reports/groups.h"
#include "reports/markup.h"
#include "reports/wording.h"
#include "reports/writers.h"

static void append_counts(GString *page, const json_t *results, size_t gaps) {
  const verdict_counts counts = count_verdicts(results);
  const size_t tests = json_array_size(results);
  g_string_append_printf(page, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
                         tests + gaps, counts.failed, counts.inconclusive + gaps,
                         tests - counts.passed - counts.failed - counts.inconclusive);
}

// GitLab keeps only one of the cases that share a name.
static char *case_name(const json_t *result, json_t *seen) {
  g_autofree char *subject = subject_text(result);
  g_autofree char *execution = execution_text(result);
  GString *name = g_string_new(subject);
  if (*text_at(result, "input") && !*text_at(result, "shape")) {
    g_string_append_printf(name, " on %s", text_at(result, "input"));
  }
  g_string_append_printf(name, *execution ? " [%s]" : "%s", execution);
  g_string_append_printf(name, *text_at(result, "check") ? " %s" : "%s", text_at(result, "check"));
  g_autofree char *key = g_strconcat(text_at(result, "kind"), name->str, NULL);
  const size_t count = occurrence(seen, key);
  if (count > 1) {
    g_string_append_printf(name, " #%zu", count);
  }
  return g_string_free(name, FALSE);
}

static void append_verdict(GString *page, const json_t *result) {
  const char *reason = text_at(result, "reason");
  g_autofree char *complaint = complaint_text(result);
  g_autofree char *details = failure_lines(result, "");
  if (is_excused(result)) {
    append_markup(page, "<skipped message=\"%s\"/>", complaint);
  } else if (has_text(result, "verdict", "fail")) {
    const char *kind = text_at(json_object_get(result, "failure"), "kind");
    append_markup(page, "<failure type=\"%s\" message=\"%s\">%s\n%s</failure>",
                  *kind ? kind : "fail", reason, complaint, details);
  } else if (has_text(result, "verdict", "inconclusive")) {
    append_markup(page, "<error type=\"inconclusive\" message=\"%s\">%s\n%s</error>", reason,
                  complaint, details);
  } else if (!has_text(result, "verdict", "pass")) {
    append_markup(page, "<skipped message=\"%s\"/>", *reason ? reason : "not checked");
  }
}

static void append_case(GString *page, const json_t *result, json_t *seen) {
  g_autofree char *name = case_name(result, seen);
  g_autofree char *error = error_text(result, max_error(result));
  append_markup(page, "  <testcase classname=\"%s.%s\" name=\"%s\">",
                *text_at(result, "kind") ? text_at(result, "kind") : "ulpbench",
                text_at(result, "backend"), name);
  append_verdict(page, result);
  if (*error) {
    append_markup(page, "<system-out>max error %s</system-out>", error);
  }
  g_string_append(page, "</testcase>\n");
}

void write_junit(GString *page, const json_t *document) {
  const json_t *gaps = json_object_get(document, "gaps");
  g_string_append(page,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ulpbench\"");
  append_counts(page, document_results(document), json_array_size(gaps));
  if (json_array_size(gaps)) {
    g_string_append(page, " <testsuite name=\"report\"");
    append_counts(page, NULL, json_array_size(gaps));
    FOR_EACH(gap, gaps) {
      const char *text = json_string_value(gap);
      append_markup(page,
                    "  <testcase classname=\"report\" name=\"%s\"><error type=\"incomplete\" "
                    "message=\"%s\">Incomplete: %s</error></testcase>\n",
                    text, text, text);
    }
    g_string_append(page, " </testsuite>\n");
  }
  g_autoptr(json_t) suites = group_by(document_results(document), FIELDS("backend"));
  g_autoptr(json_t) seen = json_object();
  FOR_EACH(suite, suites) {
    append_markup(page, " <testsuite name=\"%s\"", group_text(suite, "backend"));
    append_counts(page, suite, 0);
    FOR_EACH(result, suite) { append_case(page, result, seen); }
    g_string_append(page, " </testsuite>\n");
  }
  g_string_append(page, "</testsuites>\n");
}
