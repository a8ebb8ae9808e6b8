// Which rows of a backend's table --op, --types and --variant take.
#pragma once

#include <stdbool.h>

#include "harness/options.h"
#include "harness/runner/protocol.h"
#include "reference/operation.h"

// Dies on an operation, types or a parameter that do not exist, or not together.
void selection_check(const options *given);

// Dies on a variant that none of the rows has.
void selection_check_variants(const options *given, const GPtrArray *rows);

bool selection_takes(const options *given, const wire_row *row);
