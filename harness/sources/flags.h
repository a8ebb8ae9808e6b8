// The kinds of source, and what --cflags holds.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
  LANGUAGE_NONE, // no source
  LANGUAGE_C,
  LANGUAGE_CXX,
  LANGUAGE_HEADER, // of C or of C++
  LANGUAGE_ASSEMBLY,
} language;

// By the file's suffix.
language language_of(const char *path);

// Lists of words. Each path in `sources` and `binaries` is absolute.
typedef struct {
  GPtrArray *options;                    // for every step
  GPtrArray *headers;                    // of -include
  GPtrArray *sources;                    // further ones
  GPtrArray *binaries;                   // objects, archives and shared objects
  GPtrArray *linking;                    // those, and the linker's options, in order
  GPtrArray *searched;                   // the folders of -I and its kin
  const char *c_standard, *cxx_standard; // whole options, or NULL
  language forced;                       // by -x
  bool has_libraries;                    // whose functions are not known before linking
} user_flags;

// Splits as a shell would, but expands nothing except a pattern of sources. Free the result even
// if it fails.
gboolean user_flags_parse(GStrv cflags, const char *folder, user_flags *flags, GError **error);
void user_flags_clear(user_flags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(user_flags, user_flags_clear)

// An empty list of strings that ends with NULL.
GPtrArray *words_new(void);
void add_words(GPtrArray *words, ...) G_GNUC_NULL_TERMINATED;
void add_all_words(GPtrArray *words, const GPtrArray *more);
void add_spaced_words(GPtrArray *words, const char *text);
void add_word_once(GPtrArray *words, const char *word);
bool has_word(const GPtrArray *words, const char *word);

// Adds the file at an absolute path, or else those that the path matches as a pattern, in order.
// Returns false if there is none.
bool add_matching_files(GPtrArray *paths, const char *path);
