// Which rows of a backend's table --op, --types and --variant take.
#pragma once

#include <stdbool.h>

#include "harness/runner/protocol.h"
#include "reference/operation.h"

static inline guint count_of(GStrv list) { return list ? g_strv_length(list) : 0; }

// The lists are borrowed. A NULL one takes everything.
typedef struct {
  GStrv ops, types, variants, params;
  bool exhaustive; // only kernels that can be swept will be tried
} selection;

// Fails on an operation, types or a parameter that do not exist, or not together.
gboolean selection_validate(const selection *wanted, GError **error);

bool selection_includes(const selection *wanted, const wire_row *row);

// All that a command's backends have, selected or not.
typedef struct {
  GArray *rows;          // of wire_row
  bool has_unread_table; // a backend could not be loaded, so its rows are unknown
} inventory;

// Fails if nothing is selected, or an option names what no backend has.
gboolean selection_check_known(const selection *wanted, const inventory *offered, GError **error);

// Fails if one value of a repeated option selects nothing, which the others would hide.
gboolean selection_check_each_value(const selection *wanted, const inventory *offered,
                                    GError **error);
