// Results for a terminal or a log, in lines of at most 100 columns.
#pragma once

#include <stdio.h>

#include "reports/document.h"

// The first line holds the answer, and the last the totals. Unless `verbose`, long tables are
// folded and details are left out.
void print_document(FILE *stream, const struct document *document, bool verbose);
