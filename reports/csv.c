// Every result on a line, with a column for each field that any of them has.
#include <math.h>

#include "reports/groups.h"
#include "reports/writers.h"

// The columns that every file has.
static const char *const *const LEADING =
    FIELDS("kind", KERNEL_FIELDS, "execution", "shape", "input", "verdict", "reason", "complete",
           "max_ulp", "ns_per_element");

static void append_text(GString *page, const char *text) {
  // Some locales' spreadsheets split at semicolons.
  const bool quoted = strpbrk(text, ",;\"") != NULL;
  const char first = text[strspn(text, " ")];
  g_string_append(page, quoted ? "\"" : "");
  g_string_append(page, first && strchr("=+-@", first) ? "'" : ""); // else it is a formula
  for (; *text; text++) {
    g_string_append_len(page, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
  }
  g_string_append(page, quoted ? "\"" : "");
}

static void append_value(GString *page, const json_t *value) {
  if (json_is_string(value)) {
    append_text(page, json_string_value(value));
  } else if (value && !json_is_null(value)) {
    g_autofree char *text =
        json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (json_is_number(value)) {
      g_string_append(page, text);
    } else {
      append_text(page, text);
    }
  }
}

// The fields of an inner object get names such as "worst.input".
static json_t *flattened(json_t *result) {
  json_t *row = json_object();
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(result, key, value) {
    const char *inner_key = NULL;
    json_t *inner = NULL;
    json_object_foreach(value, inner_key, inner) {
      g_autofree char *name = g_strjoin(".", key, inner_key, NULL);
      json_object_set(row, name, inner);
    }
    if (!json_is_object(value)) {
      json_object_set(row, key, value);
    }
  }
  if (isinf(max_error(result))) {
    put_text(row, "max_ulp", "inf");
  }
  return row;
}

static void append_line(GString *page, const json_t *names, const json_t *row) {
  FOR_EACH(name, names) {
    g_string_append(page, name_index ? "," : "");
    append_value(page, row ? json_object_get(row, json_string_value(name)) : name);
  }
  g_string_append(page, "\r\n");
}

void write_csv(GString *page, const json_t *document) {
  g_autoptr(json_t) rows = json_array();
  FOR_EACH(gap, json_object_get(document, "gaps")) {
    json_array_append_new(rows, json_pack("{s:s, s:s, s:O}", "kind", "report", "verdict",
                                          "incomplete", "reason", gap));
  }
  FOR_EACH(result, document_results(document)) { json_array_append_new(rows, flattened(result)); }
  g_autoptr(json_t) fields = json_object();
  for (const char *const *name = LEADING; *name; name++) {
    put_flag(fields, *name, true);
  }
  FOR_EACH(row, rows) {
    put_flag(row, "complete", flag_at(document, "complete"));
    json_object_update_missing(fields, row);
  }
  g_autoptr(json_t) names = json_array();
  const char *name = NULL;
  const json_t *unused = NULL;
  json_object_foreach(fields, name, unused) { json_array_append_new(names, json_string(name)); }
  append_line(page, names, NULL);
  FOR_EACH(row, rows) { append_line(page, names, row); }
}
