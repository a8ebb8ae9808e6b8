#include "reports/formats/wrapping.h"

#include <unistd.h>

// The end of the character at `text`, whose width is added to `width`.
static const char *after_character(const char *text, size_t *width) {
  const gunichar character = g_utf8_get_char_validated(text, -1);
  if (!g_unichar_validate(character)) {
    ++*width;
    return text + 1;
  }
  *width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
  return g_utf8_next_char(text);
}

static size_t width_between(const char *text, const char *end) {
  size_t width = 0;
  while (text < end) {
    text = after_character(text, &width);
  }
  return width;
}

size_t text_width(const char *text) { return width_between(text, text + strlen(text)); }

// The end of the longest start of `text` that has at most `room` columns.
static const char *end_within(const char *text, size_t room) {
  for (size_t width = 0; *text;) {
    const char *next = after_character(text, &width);
    if (width > room) {
      break;
    }
    text = next;
  }
  return text;
}

// What a user may want to copy counts as one word if it fits in `room`: 'a quotation', and an
// --option with the word after it.
static const char *end_of_word(const char *word, size_t room) {
  const char *limit = end_within(word, room);
  const char *plain = word + strcspn(word, " ");
  const char *last = g_str_has_prefix(word, "--") && *plain ? plain + 1 : word;
  const char *closing =
      *last == '\'' && last < limit ? memchr(last + 1, '\'', (size_t)(limit - last - 1)) : NULL;
  last = closing ? closing : last;
  const char *end = last + strcspn(last, " ");
  return end <= limit ? end : plain;
}

void print_wrapped(FILE *stream, size_t column, size_t indent, const char *text) {
  g_autoptr(GString) lines = g_string_new(NULL);
  for (const char *at = text; *at;) {
    const char *word = at + strspn(at, " ");
    const char *end = end_of_word(word, LINE_WIDTH - (at == text ? column : indent));
    const size_t width = width_between(word, end);
    if (at > text && column + (size_t)(word - at) + width > LINE_WIDTH &&
        indent + width <= LINE_WIDTH) {
      g_string_append_printf(lines, "\n%*s", (int)indent, "");
      column = indent;
      at = word;
    }
    while (at < end) {
      const char *stop = MIN(end_within(at, LINE_WIDTH - column), end);
      g_string_append_len(lines, at, stop - at);
      column += width_between(at, stop);
      at = stop;
      if (at < end) {
        g_string_append_printf(lines, "\n%*s", (int)indent, "");
        column = indent;
      }
    }
  }
  fprintf(stream, "%s\n", lines->str);
}

// Where a line of a command may end, and whether that is inside single quotes.
typedef struct {
  const char *at;
  char quote;
} command_break;

// The last place after a comma or a space, or else the last of all. None follows a backslash.
static command_break break_before(command_break from, const char *limit) {
  command_break last = from;
  command_break best = from;
  for (command_break next = from;;) {
    const char character = *next.at;
    const bool escapes = character == '\\' && next.quote != '\'' && next.at[1];
    size_t ignored = 0;
    next.at = after_character(next.at + escapes, &ignored);
    if (next.at > limit) {
      return best.at > from.at ? best : last;
    }
    if (character == next.quote || (!next.quote && strchr("'\"", character))) {
      next.quote = (char)(next.quote ? 0 : character);
    }
    last = next;
    best = strchr(", ", character) ? next : best;
  }
}

// A shell drops a backslash and the line's end after it, even within a word, so further lines
// cannot be indented. Single quotes would keep both, so they are closed and opened again.
void print_command(FILE *stream, size_t column, const char *command) {
  command_break from = {.at = command};
  const bool wraps = isatty(fileno(stream));
  while (wraps && *end_within(from.at, LINE_WIDTH - column)) {
    const command_break to =
        break_before(from, end_within(from.at, LINE_WIDTH - column - strlen("'\\")));
    const char *quote = to.quote == '\'' ? "'" : "";
    fprintf(stream, "%.*s%s\\\n%s", (int)(to.at - from.at), from.at, quote, quote);
    column = strlen(quote);
    from = to;
  }
  fprintf(stream, "%s\n", from.at);
}
