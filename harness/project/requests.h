// From what --backend names, a project's file included, to what the catalog opens.
#pragma once

#include "harness/catalog/catalog.h"
#include "harness/project/project.h"

// Appends the unresolved requests that one --backend stands for. `given` is the rest of the command
// line: it narrows a project's kernels, adds to their flags and claims, and fills in what they
// lack.
gboolean requests_add(GArray *requests, const char *backend, const backend_request *given,
                      GError **error);

// Makes a section's reference its operation.
gboolean request_load_reference(backend_request *request, GError **error);

// The requests of several backends, resolved and with their references loaded. Fails if two would
// have one name.
GArray *requests_for(GStrv backends, const backend_request *given, GError **error);

// Whether a resolved request's name, NAME or NAME@ISA, comes from that of an unresolved one.
bool is_named_after(const char *resolved_name, const char *name);

// As catalog_open. For a project's kernel it also fails if the section selects nothing.
gboolean open_request(struct catalog *catalog, const backend_request *request, const char *prefix,
                      GError **error);

// Applies the [accept] sections of each project among `backends` to the results of its kernels.
// `notes` may be NULL.
void accept_known_failures(GStrv backends, const GPtrArray *results, GPtrArray *notes);
