// ulpbench.ini, which lists a project's kernels and the failures that it knows of.
#pragma once

#include "harness/catalog/request.h"
#include "harness/project/known_failures.h"

// Its texts and lists are interned.
struct project {
  const char *text;
  GArray *kernels; // of backend_request, unresolved, each named after its section
  GArray *known_failures;
};

// Relative paths start at `folder`. An error names its line.
struct project *project_parse(const char *text, const char *folder, GError **error);
void project_free(struct project *project);
typedef struct project owned_project;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_project, project_free)

// The FILE.ini of a backend spelled FILE.ini or FILE.ini:NAME, interned; NULL for any other.
const char *project_path(const char *backend);

// Each file is read once, and kept as long as the process. An error names the path.
const struct project *project_open(const char *path, GError **error);

// Those of `first`, then those of `second`; NULL if there are none. Either may be NULL. The list is
// interned, and must not be changed.
GStrv intern_lists(GStrv first, GStrv second);
