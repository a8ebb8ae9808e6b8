// The syntax of ulpbench.ini. GKeyFile would not do: it knows no line numbers, drops a repeated
// key, and reads the backslashes and semicolons of C code as its own.
#pragma once

#include "reports/lists.h"

// All texts are interned.
struct ini_entry {
  const char *key; // in lower case, with - for _
  const char *value;
  unsigned line;
};

struct ini_section {
  const char *kind, *name; // of [KIND NAME]; the kind in lower case
  unsigned line;
  GArray *entries;
};

// An array of ini_section, from text as text_decode gives it. A line that is indented further than
// the key before it continues that key's value, unless it starts with a key that `is_key` knows.
GArray *ini_parse(const char *text, bool (*is_key)(const char *key), GError **error);

// Sets an error that starts with the line's number, and returns FALSE.
gboolean fail_at(GError **error, unsigned line, const char *format, ...) G_GNUC_PRINTF(3, 4);
