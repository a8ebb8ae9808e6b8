// Finds the shared objects that --backend names.
#pragma once

#include <glib.h>

// The absolute paths for some names, files and folders; our own backends' if `named` is NULL. A
// bare function keeps its ":symbol". Fails on one that names nothing.
GStrv backend_paths(GStrv named, gboolean with_peers, GError **error);

// The same for one name, whose relative path starts at `folder`, if that is not NULL.
GStrv backend_paths_from(const char *folder, const char *named, GError **error);

// The two parts of FILE:FUNCTION. The function is NULL if all of it names a file.
char *backend_file(const char *path);
const char *backend_function(const char *path);

// What results call the backend at paths[index]: its file name without ".so", and with as many
// folders as tell it from the others.
char *backend_name(GStrv paths, size_t index);

gboolean backend_is_peer(const char *path);

// The shortest --backend that names it from any folder.
char *backend_argument(const char *path);
