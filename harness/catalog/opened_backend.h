// One backend or family of functions, and the sites where its kernels run.
#pragma once

#include "harness/catalog/client_function.h"
#include "harness/catalog/family.h"
#include "harness/targets/site.h"

typedef enum {
  EACH_VECTOR_LENGTH = 1 << 0, // a scalable kernel appears once for each of `verified`
  WITH_PEERS = 1 << 1,
  ONLY_LISTED = 1 << 2, // no kernel will be called, so one value of an option may select nothing
  ONLY_NATIVE = 1 << 3, // without --backend, leaves out those of ours that need an emulator
} catalog_flags;

typedef struct {
  selection wanted;
  backend_request given; // what the command line says of each of its backends
  catalog_flags flags;
  const char *launcher; // borrowed; may be NULL
  bool emulate;
  int timeout;
  wire_vectors vectors; // of a replayed case, in place of the usual; or zeros
} catalog_settings;

typedef struct {
  const catalog_settings *settings;
  backend_request request;
  char *name, *argument;
  library code;
  bool is_peer;
  GArray *functions;          // of bare_function, a row each; NULL if it has a table
  GArray *client_functions;   // a row each, if it is the client's; else NULL
  GArray *rows;               // of wire_row: its table, as the request amends it
  const instruction_set *isa; // that it was built for here, or NULL
  const architecture *arch;
  bool hides_scalable_rows; // any row may use scalable vectors, though none says so
  struct site *first;       // where the table was read: `direct`, or else an emulator
  struct site *direct;      // this CPU or the user's launcher; or NULL
  GHashTable *emulators;    // by their vectors
} opened_backend;

// Of a resolved request, with `prefix` before its name. A target that cannot be had is no error:
// the first site is then unavailable.
opened_backend *backend_open(const catalog_settings *settings, const backend_request *request,
                             const char *prefix, GError **error);
void backend_free(opened_backend *backend);

struct site *backend_emulator(opened_backend *backend, wire_vectors vectors);
