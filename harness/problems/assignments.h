// Matches what the user brings (files, values, shapes, parameters) to the selected kernels.
#pragma once

#include "harness/options.h"
#include "harness/problems/problem.h"

// One operation and pair of types, and what it is to be tried on.
typedef struct {
  problem base;     // the operation, types, parameters, threads and seed
  GArray *problems; // one per tensor or shape that the user gave; may be empty
  GPtrArray *kernels;
} assignment;

typedef struct {
  const options *given;
  char *params;        // as a problem has them
  GPtrArray *files;    // of tensor_file
  GArray *shapes;      // of user_shape
  GPtrArray *all;      // of assignment
  GHashTable *defects; // by operation: why it does not take what was brought
  GHashTable *used;    // by file: the type that it is read as
  bool one_call; // all the files are the inputs of one call, derived ones too if they are there
  bool was_checked;
} assignments;

// Reads the files and shapes, or dies.
assignments *assignments_new(const options *given, bool one_call);
void assignments_free(assignments *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assignments, assignments_free)

// Adds an assignment if what the user brings suits the operation and types. `kernels` may be NULL.
void assignments_offer(assignments *list, const operation *op, type_pair types, GPtrArray *kernels);

// Forgets the offers, and keeps the files, which a pipe gives only once.
void assignments_withdraw(assignments *list);

// Dies with the reason if a file, or an operation that was named, found no match. Tells of files
// whose values will be rounded, the first time.
void assignments_check(assignments *list);

static inline bool brings_problems(const options *given) {
  return given->inputs || given->values || given->shapes || given->shape_file;
}
