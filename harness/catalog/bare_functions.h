// Works out what a function without a table is, from the settings and from its name.
#pragma once

#include "harness/catalog/call_terms.h"
#include "harness/catalog/request.h"
#include "harness/sources/declarations.h"
#include "harness/targets/architecture.h"

typedef struct {
  const char *name;   // interned
  wire_function call; // but for its symbol
  call_terms terms;
  wire_row row;        // that it would have in a table
  const char *assumed; // interned: what was taken from the name; NULL if nothing was
  const char *signature;
  bool signature_is_assumed;
  bool signature_is_guessed; // assumed, and no ABI or library's naming rule guarantees it
  bool is_declared;          // its prototype was read
  bool is_scalable;
  const char *own_argument; // interned: a --backend for it alone, if its pattern will not replay it
} bare_function;

// `declared` is its prototype, or NULL. Fails, naming the option to give, if nothing tells a part.
gboolean bare_function_describe(const backend_request *request, const char *name,
                                const declaration *declared, const architecture *arch,
                                bare_function *function, GError **error);
