// A table as lines that fit a terminal.
#pragma once

#include <stdio.h>

#include "reports/tables/table.h"

// What all rows share goes into the title. While the rest is too wide, extras become details, then
// rows are sorted into sections by what they are about, and then the last figures go under each
// row. If `verbose`, so do the details. An empty line follows; a table with no rows prints nothing.
void print_table(FILE *stream, const struct table *table, bool verbose);
