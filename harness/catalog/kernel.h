// One row of a backend's table, at the site where it will run.
#pragma once

#include "harness/catalog/opened_backend.h"
#include "harness/claims/claims.h"
#include "reference/operation.h"
#include "reports/result.h"

struct kernel {
  const char *backend;
  const char *argument; // the --backend that selects it
  const catalog_settings *selected_by;
  const backend_request *request;
  const instruction_set *isa;    // that it was built for here, or NULL
  const bare_function *function; // NULL if it is a row of a table
  client_function *client;       // or NULL
  calling way;
  bool is_peer;
  const char *assumed;           // from a bare function's name, as options; or NULL
  const char *assumed_signature; // NULL if --signature gave it
  struct site *site;
  char *skip; // why it cannot run, or NULL
  enum reason_code skip_code;

  // Unset if the backend's table could not be read.
  const wire_row *row;
  uint32_t index; // in that table
  const operation *op;
  type_pair types;
  wire_vectors vectors; // if it is scalable
  bool has_siblings;    // its row also runs with the architecture's other vectors
};

// The start of a result: which kernel, and where it runs.
struct result *kernel_new_result(const struct kernel *kernel, enum kind kind);

// What its row claims, or NULL.
static inline const ulpb_claim *kernel_claim(const struct kernel *kernel) {
  return kernel->row->claims ? &kernel->row->claim : NULL;
}
