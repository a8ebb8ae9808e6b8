// Builds a shared object from a user's source: a small unit that includes it, and exports either a
// pointer to each function that is asked for, or a call of it.
#pragma once

#include "harness/sources/declarations.h"
#include "harness/sources/instruction_sets.h"

// Exported symbols are this and a number.
#define SOURCE_EXPORTS "ulpb_exported_"
#define SOURCE_EXPORTED SOURCE_EXPORTS "0"

// All is borrowed.
typedef struct {
  const char *file;     // a source, a header, or a pattern of them; with `call`, also a library
  const char *function; // see function_pattern.h; NULL if the source is a backend, with a table
  const char *folder;   // where relative paths start; NULL for the current one
  GStrv cflags, libraries;
  const instruction_set *isa; // NULL for scalar
  bool is_freestanding;       // it will run where there is no C library

  // Optional: the user's statements, and what call_body made of them. With B bodies, export number
  // F * B + b runs body b on function F. Without, export F points to function F.
  const char *call;
  GStrv bodies;
} source_job;

typedef struct {
  char *library;        // in the cache
  GPtrArray *functions; // of declaration; one in assembly or in a library has an empty type
} built_source;

bool is_source(const char *path);

// The compiler's messages go to standard error if it fails. ERROR_NOT_FOUND is for a file or a
// function that is not there.
gboolean source_build(const source_job *job, built_source *built, GError **error);
void built_source_clear(built_source *built);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(built_source, built_source_clear)

// The library of a job for one function, to which SOURCE_EXPORTED points.
char *source_export(const source_job *job, GError **error);
