// A table as lines that fit a terminal.
#pragma once

#include <stdio.h>

#include "reports/tables/table.h"

// What all rows share goes into the title. If the rest is too wide, rows are sorted into sections
// by what they are about, and then the last figures go under each row, where details always are.
// Prints nothing for a table with no rows, and an empty line after any other.
void print_table(FILE *stream, const struct table *table);
