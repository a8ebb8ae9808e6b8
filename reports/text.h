// Results for a terminal or a log.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// Unless `verbose`, long tables are folded. The last line holds the totals.
void print_document(FILE *stream, const json_t *document, bool verbose);
