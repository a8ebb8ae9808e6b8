// A case that is too long for a terminal is kept in a file, which `replay` takes as @FILE.
#pragma once

#include <glib.h>

// The replay command, with a long case saved in the user's cache and named in its place. It stays
// as it is if the cache cannot be written. Changed text is interned.
const char *short_replay_command(const char *command);

// A new copy of the case that `argument` is, or that @FILE holds.
char *case_of_argument(const char *argument, GError **error);
