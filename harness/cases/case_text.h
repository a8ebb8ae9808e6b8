// A case: one word that names a kernel and a problem, and that `replay` takes.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/problems/problem.h"

// The problem's part, as in "shape=3x17,in_place=1,pattern=wide,seed=5".
char *problem_text(const struct problem *problem);

// The whole command line. `max_ulp` is negative if the user gave none.
char *replay_command(const struct kernel *kernel, const struct problem *problem, double max_ulp);

// As few digits as give the value back in its type.
char *value_text(const element_type *type, double value);

typedef struct {
  struct problem problem;
  char *params; // which `problem` borrows
  GPtrArray *files;

  // What the options of these names would hold.
  GStrv ops, types, backends, variants, inputs, isas, cflags, claims;
  char *signature, *call, *folder, *reference;
  int overread;
  double max_ulp;
  bool emulate;

  wire_vectors vectors;
} parsed_case;

// The value of one key, or NULL. A `reference` must be loaded before its case is parsed.
char *case_value(const char *text, const char *key);

// Returns NULL, or a new message. Files are not read.
char *case_parse(const char *text, parsed_case *result);
void parsed_case_clear(parsed_case *parsed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(parsed_case, parsed_case_clear)
