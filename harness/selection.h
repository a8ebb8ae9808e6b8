// Which rows of a backend's table --op, --types and --variant take.
#pragma once

#include <stdbool.h>

#include "harness/options.h"
#include "harness/runner/protocol.h"

// Dies on an operation or type that does not exist.
void selection_check(const options *given);

// Dies on a variant that none of the rows has.
void selection_check_variants(const options *given, const GPtrArray *rows);

bool selection_takes(const options *given, const wire_row *row);
