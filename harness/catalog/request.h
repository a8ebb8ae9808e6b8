// One backend as the user asks for it: on the command line, or in a section of a project's file.
#pragma once

#include "harness/catalog/selection.h"

enum { MOST_OVERREAD = 4096 };

// All is borrowed or interned, so a request is copied by assignment. What is not given is NULL.
typedef struct {
  const char *backend; // as --backend takes it
  const char *name;    // for results
  const char *folder;  // where relative paths start, and the compiler runs; else the current one
  bool is_section;     // of a project's file

  // Narrows its table, on top of the catalog's selection. For a function, a single operation or
  // pair of types says what it is.
  selection wanted;

  const char *signature;
  int overread; // negative if not given
  const char *call;
  GStrv isas;
  GStrv cflags; // each is split into words as a shell would, but nothing is expanded
  GStrv claims; // KEY[=VALUE], in order
  const char *reference;

  const char *isa; // set by requests_resolve: the one of `isas` that this backend is built for
} backend_request;

// Whether the harness compiles anything for it: a source, or a --call.
bool request_is_built(const backend_request *request);

// An array of backend_request: `like`, once with each of the `backends`.
GArray *requests_like(const backend_request *like, GStrv backends);

// One request for each backend that these stand for: a folder's libraries, or a source's
// instruction sets. Each has a name, and a `backend` that holds from any folder. Nothing is built.
GArray *requests_resolve(const GArray *requests, GError **error);
