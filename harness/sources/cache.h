// Builds, kept in $XDG_CACHE_HOME/ulpbench. An entry belongs to one recipe, and holds while every
// file that the build read is as it was. Files come into the cache whole, by renaming, and a
// library is named by its contents, so runs need no lock.
#pragma once

#include <glib.h>
#include <time.h>

// Where a build is made. It is removed with all that it holds.
typedef struct {
  char *path;
  struct timespec made; // by the file system's clock
} workspace;

gboolean workspace_open(workspace *space, GError **error);
void workspace_close(workspace *space);

// The path of the recipe's library, and in `notes` what was stored with it; or NULL.
char *cache_find(const char *recipe, const GVariantType *type, GVariant **notes);

// Moves a library from the workspace into the cache, and returns its path there. `dependencies` is
// a set of paths; a file's absence counts too. If it is NULL, no entry is made.
char *cache_store(const workspace *space, const char *recipe, const char *library,
                  GHashTable *dependencies, GVariant *notes, GError **error);
