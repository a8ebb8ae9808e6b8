// FILE:FUNCTION as a backend: the library to load, which is built if need be, and its functions.
#pragma once

#include "harness/catalog/bare_functions.h"
#include "harness/sources/instruction_sets.h"

typedef struct {
  const backend_request *request;
  const char *file;
  const char *function;    // NULL for the source of a backend, which has its own table
  bool is_always_emulated; // by --emulate
  bool has_launcher;
} family_query;

typedef struct {
  char *library;              // a path, or a name for the loader
  const instruction_set *isa; // that it was built for; NULL if nothing was built
  GArray *functions;          // of bare_function, a row each; NULL if it has its own table
} function_family;

// The caller frees what it holds, even if this fails. ERROR_NOT_FOUND is for a file or a function
// that is not there.
gboolean family_find(const family_query *query, function_family *found, GError **error);
