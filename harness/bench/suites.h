// The named sets of shapes and inputs that `bench` times.
#pragma once

#include <glib.h>

typedef struct {
  const char *name;
  const char *inputs;       // timing patterns, with spaces between
  const char *logit_inputs; // likewise, and only for operations on logits
  const char *shapes;       // likewise; "@1" gives an axis other than the last
} suite;

const suite *suite_named(const char *name, GError **error);
