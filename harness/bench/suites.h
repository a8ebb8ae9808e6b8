// The named sets of shapes and inputs that `bench` times.
#pragma once

typedef struct {
  const char *name;
  const char *inputs; // timing patterns, with spaces between
  const char *shapes; // likewise; "@1" gives an axis other than the last
} suite;

// "quick" for NULL. Dies on an unknown name.
const suite *suite_named(const char *name);
