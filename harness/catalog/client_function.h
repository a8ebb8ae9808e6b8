// A function in the client's process, as a backend with a row for each pair of types.
#pragma once

#include "harness/catalog/call_terms.h"
#include "harness/catalog/selection.h"
#include "harness/problems/problem.h"

typedef struct {
  wire_row row;
  call_terms terms;
  bool takes_axis;
  bool has_given_params;

  // The user's own shapes or tensors, if any. The function may have been written for these alone.
  const GArray *given_problems;
} client_function;

// An array of client_function, for the one operation that is wanted. See client_greeting.
GArray *client_functions(const char *greeting, const selection *wanted, GError **error);

// NULL, or why it cannot take them; interned.
const char *client_function_refuse(const client_function *function, const dataset *data);

// False for a shape that the user did not ask for, which is tried only to explain a failure.
bool client_function_must_take(const client_function *function, const dataset *data);
