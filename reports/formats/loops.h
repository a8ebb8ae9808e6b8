// The hottest loops of counted calls, for a terminal.
#pragma once

#include <stdio.h>

#include "reports/result.h"

// For each result that has one: a heading, the instructions with their counts, and an empty line.
void print_loops(FILE *stream, const GPtrArray *results);
