// Finds the functions that a job names, and the file that each is in.
#pragma once

#include "harness/sources/build.h"
#include "harness/sources/compiler.h"

typedef struct {
  const char *path;
  language kind;        // of the file; LANGUAGE_NONE for a library
  language unit_kind;   // of the unit that calls its functions: C or C++
  GPtrArray *functions; // of declaration
  step *object;         // of assembly
} matched_file;

// An array of matched_file, one for each of the paths. `further` holds the steps that compile the
// further sources, which may define what the files only declare.
GArray *find_matches(compiler *cc, const source_job *job, const GPtrArray *paths,
                     const GPtrArray *further, GError **error);
