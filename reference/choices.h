// Libraries differ on some lines, such as a row of only -inf. A kernel with no claim may give any
// answer there, if it always gives the same.
#pragma once

#include "reference/dataset.h"

enum { MAX_QUESTIONS = 2 };

typedef struct {
  const char *question; // NULL in an unused entry
  // What it gives for the infinite elements and for the others; NULL if none was seen.
  const char *answer[2];
} choice;

typedef struct {
  choice seen[MAX_QUESTIONS];
} choices;

// Adds what these outputs show. Returns NULL, or a new message if they differ from what is known,
// and then the line's first element in *index.
// Lines that the claim leaves out show nothing.
char *choices_observe(choices *known, dataset *data, const ulpb_claim *claim, const void *output,
                      size_t *index);

// As in "gives NaN on a row of only -inf".
char *choice_text(const choice *seen);
