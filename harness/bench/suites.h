// The named sets of shapes and inputs that `bench` times.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
  const char *name;
  const char *inputs;       // timing patterns, with spaces between
  const char *logit_inputs; // likewise, and only for operations on logits
  const char *shapes;       // likewise; "@1" gives an axis other than the last
  bool takes_model_shapes;  // in place of `shapes`, from an operation that has them
} suite;

const suite *suite_named(const char *name, GError **error);
