// Results for a terminal or a log.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// Unless `verbose`, a long table folds its variants.
void print_document(FILE *stream, const json_t *document, bool verbose);
