// Which rows of a backend's table --op, --types and --variant take.
#pragma once

#include <stdbool.h>

#include "harness/options.h"
#include "harness/runner/protocol.h"
#include "reference/operation.h"

// Dies on an operation, types or a parameter that do not exist, or not together.
void selection_check(const options *given);

bool selection_takes(const options *given, const wire_row *row);

// All that a command's backends have, selected or not.
typedef struct {
  GArray *rows; // of wire_row
  bool has_unread_table;
  bool has_bare_function;
} inventory;

// Dies if nothing is selected, or an option names what no backend has.
void selection_check_known(const options *given, const inventory *offered);

// Dies if one value of a repeated option selects nothing, which the others would hide.
void selection_check_each_value(const options *given, const inventory *offered);
