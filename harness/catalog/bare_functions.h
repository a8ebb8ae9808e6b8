// Works out what a function without a table is, from the settings and from its name.
#pragma once

#include "harness/catalog/request.h"
#include "harness/targets/architecture.h"

typedef struct {
  wire_function call;
  wire_row row;        // that it would have in a table
  const char *assumed; // interned: what was taken from the name; NULL if nothing was
  const char *signature;
  bool signature_is_assumed;
  bool signature_is_guessed; // assumed, and no ABI or library's naming rule guarantees it
} bare_function;

// Fails, naming the option to give, if neither tells.
gboolean bare_function_describe(const backend_request *request, const char *symbol,
                                const architecture *arch, bare_function *function, GError **error);
