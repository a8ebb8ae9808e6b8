// Where our own files are, and how the user's are read and written.
#pragma once

#include <glib.h>

#define OWN_PROGRAM "/proc/self/exe"

// A path beside OWN_PROGRAM, which must exist. The backends and runners are there.
char *own_file(const char *folder, const char *name);

// Maps a file, or reads a pipe, which gives the same bytes if it is read again. The error's message
// does not name the path.
GBytes *read_file(const char *path, GError **error);

// Whether `path` could be written, so that no long run is lost for a typing error.
gboolean can_write(const char *path, GError **error);

// Replaces the file, whole or not at all, by an array of GBytes. "-" is standard output.
gboolean write_pieces(const char *path, const GPtrArray *pieces, GError **error);
gboolean write_text(const char *path, const char *text, GError **error);

// With all that it holds. Symbolic links are not followed.
void remove_tree(const char *path);

// Quoted for a shell, if it needs that.
char *shell_word(const char *word);
