// What `ulpbench inputs` made a batch for. It is kept in the file's metadata.
#pragma once

#include <glib.h>

#include "reference/types.h"

// Its texts are interned.
typedef struct {
  const char *op; // NULL if the file has no manifest
  type_pair types;
  int axis;           // negative counts from the end
  const char *params; // NULL if there are none
  int64_t seed;
  size_t calls;
} manifest;

// Metadata that is NULL, or another program's, gives no manifest and no error.
gboolean manifest_parse(const char *metadata, manifest *made, GError **error);

// A JSON object of strings, which is all that safetensors allows.
char *manifest_text(const manifest *made);
