// Where our own files are, and how the user's are written.
#pragma once

#include <glib.h>

// A path within the folder that holds the backends and runners.
char *own_file(const char *folder, const char *name);

// Dies unless `path` could be written, so that no long run is lost for a typing error.
void check_writable(const char *path);

// Replaces the file whole or not at all, or dies. "-" is standard output.
void write_file(const char *path, const void *data, size_t bytes);

// Maps a file, or reads a pipe. The error's message does not name the path.
GBytes *read_file(const char *path, GError **error);

// The file name of paths[index], with as many folders as tell it from the other paths.
char *distinct_ending(GStrv paths, size_t index);

// Quoted for a shell, if it needs that.
char *shell_word(const char *word);
