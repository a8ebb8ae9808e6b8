// The columns of the result tables.
#pragma once

#include "reports/tables/sheet.h"
#include "reports/wording.h"

extern const column LIST_COLUMNS[], ACCURACY_COLUMNS[], SPEED_COLUMNS[], COUNT_COLUMNS[],
    PICK_COLUMNS[], GATE_COLUMNS[];

// Cells that the advice shows too.
char *backend_text(const json_t *result);
char *max_error_text(const json_t *result);
char *unusual_execution(const json_t *result);
char *unusual_threads(const json_t *result);

// clang-format off
#define PROBLEM_COLUMNS \
    {"params", .key = "params"}, {"shape", .text = shape_text_of}, {"input", .key = "input"}, \
    {"threads", .format = "", .text = unusual_threads}
// clang-format on
