// Loops over GLib's arrays, interned text, and ways to build a string.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Each declares `name` and `name_index`, and runs the statement that follows for each element.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_AT(type, name, array, element)                                                        \
  for (type *name = NULL, **name##_once = &name; name##_once; name##_once = NULL)                  \
    for (guint name##_index = 0; name##_index < (array)->len && (name = (element), true);          \
         name##_index++)
#define EACH_POINTER(type, name, array) EACH_AT(type, name, array, (array)->pdata[name##_index])
#define EACH_STRUCT(type, name, array)                                                             \
  EACH_AT(type, name, array, &g_array_index(array, type, name##_index))
// NOLINTEND(bugprone-macro-parentheses)
#define EACH_TEXT(name, array) EACH_POINTER(const char, name, array)

// Interned: valid UTF-8 that lasts as long as the process. NULL gives "".
const char *intern(const char *text);
const char *intern_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

// As in "1 row" and "2 rows"; interned.
const char *count_text(guint64 count, const char *noun);

// Appends interned text.
void add_text(GPtrArray *texts, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Adds interned text to a sorted array, unless it is there.
void add_sorted_text(GPtrArray *texts, const char *text);

// A new array with each of the texts once.
GPtrArray *distinct_texts(const GPtrArray *texts);

// Counts `key` in a table from counter_new, and returns how often it has come, this time included.
GHashTable *counter_new(void);
size_t count_occurrence(GHashTable *counter, const char *key);

// Appends nothing for an empty word, and no separator before the first.
void append_piece(GString *text, const char *separator, const char *word);

// For HTML and XML: every argument is escaped.
void append_markup(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
