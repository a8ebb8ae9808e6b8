// The problems that --input, --shape and --axis describe.
#pragma once

#include "harness/catalog.h"
#include "harness/problem.h"

typedef struct {
  GPtrArray *files; // of tensor_file
  GArray *shapes;
} user_problems;

// Dies on a file or shape that is wrong.
user_problems *user_problems_read(const options *given);
void user_problems_free(user_problems *read);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(user_problems, user_problems_free)

// The axis of a shape. Dies if --axis is out of its range.
size_t axis_of(const options *given, const shape *extents);

// A file suits kernels of its own type, and any whose type was asked for with --types.
bool file_suits(const options *given, const tensor_file *file, type_pair types);

// Dies if a file suits none of the kernels, and tells where its values will be rounded.
void check_file_types(const options *given, const user_problems *read, const catalog *selected);
