// Reads a git repository, and changes nothing in it.
#pragma once

#include <glib.h>

// The top of the working tree that holds `folder`, behind all symbolic links.
char *git_top(const char *folder, GError **error);

// The full name of the commit that `revision` means there.
char *git_commit(const char *top, const char *revision, GError **error);

// Writes the commit's files to `tree`, unless that folder has files already, and likewise those of
// each submodule that the repository has fetched. A folder is written whole or not at all.
gboolean git_unpack(const char *top, const char *commit, const char *tree, GError **error);

// The files that git ignores in the working tree, from its top. Another repository within counts as
// one, and ends in a slash.
GStrv git_ignored_files(const char *top, GError **error);
