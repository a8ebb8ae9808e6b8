// Result documents on disk.
#pragma once

#include "reports/results.h"

// The error's message does not name the path.
json_t *result_file_read(const char *path, GError **error);

// Or dies.
void result_file_write(const char *path, const json_t *document);
