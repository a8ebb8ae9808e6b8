#include "harness/project/ini.h"

#include "harness/errors.h"

// Its value is C, in which ; ends a statement.
#define CODE_KEY "call"

typedef struct {
  bool (*is_key)(const char *key);
  GArray *sections;
  unsigned line;

  // The entry that later lines may continue. Its key is NULL if there is none.
  struct ini_entry entry;
  GString *value;
  size_t indent;
  bool after_backslash;
} parser;

gboolean fail_at(GError **error, unsigned line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fail(error, ERROR_BAD_INPUT, "line %u: %s", line, message);
}

static void section_clear(void *section) {
  g_array_unref(((struct ini_section *)section)->entries);
}

static bool matches(const char *expression, const char *text) {
  return g_regex_match_simple(expression, text, G_REGEX_RAW, 0);
}

// A comment starts with # or ; after a space, outside quotes.
static char *cut_comment(char *text, bool is_code) {
  int quote = 0;
  for (char *next = text; *next; next++) {
    if (*next == '\\' && next[1]) {
      next++;
    } else if (quote) {
      quote = *next == quote ? 0 : quote;
    } else if (*next == '"' || *next == '\'') {
      quote = (unsigned char)*next;
    } else if (next > text && g_ascii_isspace(next[-1]) && strchr(is_code ? "#" : "#;", *next)) {
      *next = '\0';
      break;
    }
  }
  return g_strstrip(text);
}

// Without the quotes that it had on a command line.
static const char *unquoted(const char *text) {
  const size_t length = strlen(text);
  const bool quoted =
      (*text == '"' || *text == '\'') && strchr(text + 1, *text) == text + length - 1;
  return quoted ? intern_format("%.*s", (int)length - 2, text + 1) : intern(text);
}

static void end_entry(parser *p) {
  if (p->entry.key) {
    p->entry.value = unquoted(g_strstrip(p->value->str));
    g_array_append_val(g_array_index(p->sections, struct ini_section, p->sections->len - 1).entries,
                       p->entry);
  }
  p->entry.key = NULL;
  g_string_truncate(p->value, 0);
}

static void add_to_value(parser *p, char *text) {
  text = cut_comment(text, strcmp(p->entry.key, CODE_KEY) == 0);
  p->after_backslash = g_str_has_suffix(text, "\\");
  g_string_append_len(p->value, text, (gssize)strlen(text) - p->after_backslash);
  g_string_append_c(p->value, p->after_backslash ? ' ' : '\n');
}

// The key of `KEY = VALUE` or `KEY: VALUE`, or NULL. An option may keep its dashes.
static const char *key_of(const char *text) {
  if (!matches("^[\\w -]+\\s*[=:]", text)) {
    return NULL;
  }
  text += strspn(text, "-");
  g_autofree char *key = g_ascii_strdown(text, (gssize)strcspn(text, "=:"));
  return intern(g_strdelimit(g_strstrip(key), "_ ", '-'));
}

static bool continues(const parser *p, const char *text, size_t indent) {
  const char *key = key_of(text);
  return p->entry.key &&
         (p->after_backslash || (indent > p->indent && *text != '[' && !(key && p->is_key(key))));
}

static bool is_comment(const parser *p, const char *text, size_t indent) {
  const bool is_directive = continues(p, text, indent) && strcmp(p->entry.key, CODE_KEY) == 0 &&
                            matches("^#(if|ifn?def|elif|else|endif|define|undef|pragma)\\b", text);
  return !*text || *text == ';' || (*text == '#' && !is_directive);
}

static gboolean start_section(parser *p, char *text, GError **error) {
  char *end = strchr(text, ']');
  if (!end || !matches("^\\]\\s*([#;].*)?$", end)) {
    return fail_at(error, p->line, "a section starts with [KIND NAME], on a line of its own");
  }
  *end = '\0';
  text = g_strstrip(text + 1);
  const size_t length = strcspn(text, " \t");
  g_autofree char *kind = g_ascii_strdown(text, (gssize)length);
  const struct ini_section section = {.kind = intern(kind),
                                      .name = unquoted(g_strchug(text + length)),
                                      .line = p->line,
                                      .entries = g_array_new(FALSE, FALSE, sizeof p->entry)};
  g_array_append_val(p->sections, section);
  return TRUE;
}

static gboolean read_line(parser *p, char *text, GError **error) {
  const size_t indent = strspn(text, " \t");
  text = g_strstrip(text);
  if (is_comment(p, text, indent)) {
    p->after_backslash &= *text != '\0';
    return TRUE;
  }
  if (continues(p, text, indent)) {
    add_to_value(p, text);
    return TRUE;
  }
  end_entry(p);
  if (*text == '[') {
    return start_section(p, text, error);
  }
  if (!key_of(text)) {
    return fail_at(error, p->line, "expected KEY = VALUE, not '%s'", text);
  }
  if (!p->sections->len) {
    return fail_at(error, p->line, "%s comes before any section", key_of(text));
  }
  p->entry = (struct ini_entry){.key = key_of(text), .line = p->line};
  p->indent = indent;
  add_to_value(p, text + strcspn(text, "=:") + 1);
  return TRUE;
}

// What word processors and web pages put in place of spaces and quotes, and the control character
// that DOS put at the end.
static char *plain_copy(const char *text) {
  static const char *const PLAIN[][2] = {{"\u00a0", " "},  {"\u2018", "'"},  {"\u2019", "'"},
                                         {"\u201c", "\""}, {"\u201d", "\""}, {"\x1a", ""}};
  char *copy = g_strdup(text);
  for (size_t i = 0; i < G_N_ELEMENTS(PLAIN); i++) {
    g_auto(GStrv) pieces = g_strsplit(copy, PLAIN[i][0], -1);
    g_free(copy);
    copy = g_strjoinv(PLAIN[i][1], pieces);
  }
  return copy;
}

GArray *ini_parse(const char *text, bool (*is_key)(const char *key), GError **error) {
  g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(struct ini_section));
  g_array_set_clear_func(sections, section_clear);
  g_autoptr(GString) value = g_string_new(NULL);
  parser p = {.is_key = is_key, .sections = sections, .value = value};
  g_autofree char *plain = plain_copy(text);
  g_auto(GStrv) lines = g_strsplit_set(plain, "\n", -1);
  while (lines[p.line]) {
    if (!read_line(&p, lines[p.line++], error)) {
      return NULL;
    }
  }
  end_entry(&p);
  return g_steal_pointer(&sections);
}
