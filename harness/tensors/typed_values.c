#include "harness/tensors/typed_values.h"

#include "harness/errors.h"
#include "reports/lists.h"

#define SPACES " \t\r\n"
#define OPENING "[({"
#define CLOSING "])}"

// The text as a whole is a list too, with no brackets.
enum { MOST_LEVELS = ULPB_MAX_RANK + 1 };

typedef struct {
  char *at;
  GArray *values;
  size_t depth;               // brackets that are open
  char closer[MOST_LEVELS];   // of the open list at each depth
  size_t items[MOST_LEVELS];  // in it so far
  size_t length[MOST_LEVELS]; // of the lists at that depth; 0 until one has ended
  size_t number_depth;        // at which the numbers lie
  bool comma_may_come;
} parser;

static gboolean fail_ragged(GError **error) {
  return fail(error, ERROR_BAD_INPUT, "its rows differ in length or in depth");
}

static gboolean fail_empty(const parser *p, GError **error) {
  return fail(error, ERROR_BAD_INPUT, "an item is empty after %s; write it as in 1,2.5,-inf",
              count_text(p->values->len, "number"));
}

static gboolean open_list(parser *p, GError **error) {
  if (p->depth == ULPB_MAX_RANK) {
    return fail(error, ERROR_BAD_INPUT, "it has more than the limit of 6 dimensions");
  }
  p->items[p->depth++]++;
  p->items[p->depth] = 0;
  p->closer[p->depth] = CLOSING[strchr(OPENING, *p->at++) - OPENING];
  p->comma_may_come = false;
  return TRUE;
}

// As in Python, a comma may end a list that has brackets.
static gboolean close_list(parser *p, GError **error) {
  const size_t items = p->items[p->depth];
  if (*p->at != p->closer[p->depth]) {
    return fail(error, ERROR_BAD_INPUT, "its brackets do not match");
  }
  if (!items || (!p->depth && !p->comma_may_come)) {
    return fail_empty(p, error);
  }
  if (p->length[p->depth] && p->length[p->depth] != items) {
    return fail_ragged(error);
  }
  p->length[p->depth] = items;
  p->comma_may_come = true;
  return TRUE;
}

static gboolean read_number(parser *p, GError **error) {
  const size_t length = strcspn(p->at, "," SPACES OPENING CLOSING);
  g_autofree char *word = g_strndup(p->at, length);
  char *end = NULL;
  const double value = g_ascii_strtod(word, &end);
  if (*end) {
    return strcmp(word, "...") == 0
               ? fail(error, ERROR_BAD_INPUT,
                      "'...' leaves numbers out; save them, and use --input")
               : fail(error, ERROR_BAD_INPUT, "it takes numbers, and '%s' is none", word);
  }
  if (p->values->len && p->number_depth != p->depth) {
    return fail_ragged(error);
  }
  g_array_append_val(p->values, value);
  p->number_depth = p->depth;
  p->items[p->depth]++;
  p->at += length;
  p->comma_may_come = true;
  return TRUE;
}

static gboolean read_token(parser *p, GError **error) {
  if (*p->at == ',') {
    const bool allowed = p->comma_may_come;
    p->comma_may_come = false;
    p->at++;
    return allowed || fail_empty(p, error);
  }
  if (strchr(OPENING, *p->at)) {
    return open_list(p, error);
  }
  if (!strchr(CLOSING, *p->at)) {
    return read_number(p, error);
  }
  if (!close_list(p, error)) {
    return FALSE;
  }
  p->at++;
  p->depth--;
  return TRUE;
}

static gboolean read_lists(parser *p, shape *extents, GError **error) {
  for (p->at += strspn(p->at, SPACES); *p->at; p->at += strspn(p->at, SPACES)) {
    if (!read_token(p, error)) {
      return FALSE;
    }
  }
  if (!close_list(p, error)) {
    return FALSE;
  }
  const size_t first = p->number_depth && p->length[0] == 1; // one list holds everything
  extents->rank = p->number_depth + 1 - first;
  if (extents->rank > ULPB_MAX_RANK) {
    return fail(error, ERROR_BAD_INPUT, "it has more than the limit of 6 dimensions");
  }
  memcpy(extents->extent, p->length + first, extents->rank * sizeof p->length[0]);
  return TRUE;
}

static char *replaced(char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  char *result = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
  if (!result) {
    return text;
  }
  g_free(text);
  return result;
}

// Without brackets, each line of several numbers is a row, unless it ends in a comma.
static char *with_lines_as_rows(char *text) {
  static const char ROW_END[] = "(?<![,\\s])[ \t]*+[\r\n]\\s*+";
  if (strpbrk(g_strstrip(text), OPENING CLOSING) ||
      !g_regex_match_simple(ROW_END, text, G_REGEX_RAW, 0) ||
      !g_regex_match_simple("\\S[, \t]++\\S", text, G_REGEX_RAW, 0)) {
    return text;
  }
  g_autofree char *rows = replaced(text, ROW_END, "],[");
  return g_strconcat("[", rows, "]", NULL);
}

static char *numbers_and_brackets(const char *text) {
  char *bare = replaced(g_strdup(text), "\u2212", "-"); // the minus sign of typeset text
  bare = replaced(bare, "\u00a0|\ufeff", " ");          // no-break spaces
  bare = replaced(bare, "\\bnp\\.[a-z]++\\d*+\\(([^()]*+)\\)", "\\1"); // np.float32(1.5)
  // array([...], dtype=float32), tensor([...], device='cuda:0')
  bare = replaced(bare, "^\\s*+[\\w.]*(?:array|tensor)\\((.*?)(?:,\\s*+\\w++=.*)?\\)\\s*+$", "\\1");
  return with_lines_as_rows(bare);
}

static const element_type *declared_type(const char *text) {
  g_autoptr(GRegex) regex = g_regex_new("dtype=['\"]?([\\w.]+)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *name =
      g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
  return name ? type_named(name) : NULL;
}

tensor_file *typed_values_parse(const char *text, GError **error) {
  g_autofree char *bare = numbers_and_brackets(text);
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
  shape extents = {0};
  if (!read_lists(&(parser){.at = bare, .values = values}, &extents, error)) {
    return NULL;
  }
  tensor_file *file = g_new(tensor_file, 1);
  *file = (tensor_file){.name = replaced(g_strdup(text), "[\r\n]\\s*+", " "),
                        .type = type_named("f64"),
                        .extents = extents,
                        .data = g_bytes_new(values->data, values->len * sizeof(double)),
                        .declared_type = declared_type(text)};
  return file;
}
