// The start and the end of a command that has results.
#pragma once

#include <jansson.h>

#include "harness/options.h"

// A result document for this machine, with no results yet.
json_t *outcome_begin(const options *given);

// Prints the document, writes it if asked, frees it, and returns the exit status.
int outcome_end(const options *given, json_t *document);
