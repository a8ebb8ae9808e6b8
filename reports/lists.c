#include "reports/lists.h"

// g_intern_string would do, but it leaks its old table each time that it grows.
const char *intern(const char *text) {
  static GMutex lock;
  static GStringChunk *texts;
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
  texts = texts ? texts : g_string_chunk_new(1 << 16);
  return g_string_chunk_insert_const(texts, valid);
}

G_GNUC_PRINTF(1, 0) static const char *intern_arguments(const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  return intern(text);
}

const char *intern_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = intern_arguments(format, arguments);
  va_end(arguments);
  return text;
}

const char *count_text(guint64 count, const char *noun) {
  return intern_format("%" G_GUINT64_FORMAT " %s%s", count, noun, count == 1 ? "" : "s");
}

void add_text(GPtrArray *texts, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(texts, (void *)intern_arguments(format, arguments));
  va_end(arguments);
}

void add_sorted_text(GPtrArray *texts, const char *text) {
  guint place = 0;
  while (place < texts->len && strcmp(texts->pdata[place], text) < 0) {
    place++;
  }
  if (place == texts->len || strcmp(texts->pdata[place], text) != 0) {
    g_ptr_array_insert(texts, (int)place, (void *)intern(text));
  }
}

GPtrArray *distinct_texts(const GPtrArray *texts) {
  g_autoptr(GHashTable) seen = counter_new();
  GPtrArray *distinct = g_ptr_array_new();
  EACH_TEXT(text, texts) {
    if (count_occurrence(seen, text) == 1) {
      g_ptr_array_add(distinct, (void *)text);
    }
  }
  return distinct;
}

GHashTable *counter_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

size_t count_occurrence(GHashTable *counter, const char *key) {
  const size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counter, key)) + 1;
  g_hash_table_insert(counter, g_strdup(key), GSIZE_TO_POINTER(count));
  return count;
}

void append_piece(GString *text, const char *separator, const char *word) {
  g_string_append(text, text->len && *word ? separator : "");
  g_string_append(text, word);
}

void append_markup(GString *page, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(page, text);
}
