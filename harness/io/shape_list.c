#include "harness/io/shape_list.h"

#include "harness/errors.h"

enum { MOST_BYTES = 1 << 20 };

typedef struct {
  GArray *shapes;
  GArray *axes; // of int; each shape that follows is taken on all of them
  gboolean ignored;
} reader;

static const char *read_option(reader *r, const char *word) {
  if (g_str_has_prefix(word, "--batch")) {
    return "pass that file to --shapes itself";
  }
  const gboolean sets_axes = g_str_has_prefix(word, "--axis=");
  if (!sets_axes && strcmp(word, "--reset") != 0) {
    r->ignored = TRUE;
    return NULL;
  }
  g_array_set_size(r->axes, 0);
  g_auto(GStrv) numbers = g_strsplit(sets_axes ? word + strlen("--axis=") : "", ",", ULPB_MAX_RANK);
  for (GStrv number = numbers; *number; number++) {
    gint64 axis = 0;
    if (!g_ascii_string_to_signed(*number, 10, -ULPB_MAX_RANK, ULPB_MAX_RANK - 1, &axis, NULL)) {
      return "that is no axis";
    }
    g_array_append_vals(r->axes, &(int){(int)axis}, 1);
  }
  return NULL;
}

static const char *read_shape(reader *r, const char *word) {
  g_autofree char *extents = g_strndup(word, strcspn(word, "_n")); // a name may follow
  listed_shape next = {.axis = G_MININT};
  const char *defect = shape_parse(extents, &next.extents);
  for (guint i = 0; !defect && i < MAX(r->axes->len, 1); i++) {
    next.axis = r->axes->len ? g_array_index(r->axes, int, i) : G_MININT;
    g_array_append_val(r->shapes, next);
  }
  return defect;
}

static gboolean read_line(reader *r, char *text, size_t number, GError **error) {
  g_autoptr(GRegex) words = g_regex_new("\\s*+(?:#.*|((?:[^\\s\"#]|\"[^\"]*+\"?)++))",
                                        G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(words, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *word = g_match_info_fetch(match, 1);
    if (word && *word && strcmp(word, "\\") != 0) {
      const char *defect =
          g_str_has_prefix(word, "--") ? read_option(r, word) : read_shape(r, word);
      if (defect) {
        return fail(error, ERROR_BAD_INPUT, "line %zu, '%.60s': %s", number, word, defect);
      }
    }
  }
  return TRUE;
}

gboolean shape_list_parse(GBytes *contents, GArray *shapes, gboolean *ignored, GError **error) {
  size_t size = 0;
  const char *bytes = g_bytes_get_data(contents, &size);
  if (size > MOST_BYTES || (size && memchr(bytes, 0, size))) {
    return fail(error, ERROR_BAD_INPUT,
                size > MOST_BYTES ? "it is larger than the limit of 1 MiB"
                                  : "it is not text in UTF-8");
  }
  g_autofree char *text = g_strndup(size ? bytes : "", size);
  g_auto(GStrv) lines = g_regex_split_simple(
      "\r\n|\r|\n", text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), G_REGEX_RAW, 0);
  g_autoptr(GArray) axes = g_array_new(FALSE, FALSE, sizeof(int));
  reader r = {shapes, axes, FALSE};
  for (size_t i = 0; lines[i]; i++) {
    if (!read_line(&r, lines[i], i + 1, error)) {
      return FALSE;
    }
  }
  *ignored = r.ignored;
  return shapes->len || fail(error, ERROR_BAD_INPUT, "it lists no shape");
}
