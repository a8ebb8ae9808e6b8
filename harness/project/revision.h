// A backend, or a project's kernels, as they were at a git revision.
#pragma once

#include "harness/catalog/request.h"

typedef struct {
  const char *revision;
  const char *build; // a command that builds the backend in the revision's tree, or NULL
} revision_settings;

typedef struct {
  GArray *requests; // resolved
  // The names of those that the revision's own file does not list. They are described as in the
  // working tree, and may well not exist.
  GPtrArray *unlisted;
  const char *label; // the revision, for reports
} revision_backends;

// `backend` and `given` are as for requests_add. The revision is unpacked in the user's cache.
// Appends to the arrays of `found`, and to `notes` what was taken from the working tree.
gboolean backends_at_revision(revision_settings settings, const char *backend,
                              const backend_request *given, revision_backends *found,
                              GPtrArray *notes, GError **error);
