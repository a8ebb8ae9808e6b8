// The columns of the result tables.
#pragma once

#include "reports/tables/table.h"
#include "reports/wording.h"

extern const column LIST_COLUMNS[], ACCURACY_COLUMNS[], SPEED_COLUMNS[], COUNT_COLUMNS[],
    PICK_COLUMNS[], GATE_COLUMNS[];

// Cells that other tables show too.
char *backend_text(const struct result *result);
char *max_error_text(const struct result *result);
char *unusual_execution(const struct result *result);
char *unusual_threads(const struct result *result);

// clang-format off
#define TASK_NAME_COLUMNS \
    {"op", TEXT_AT(op), .role = ROLE_NAME}, {"types", TEXT_AT(types), .role = ROLE_NAME}
#define KERNEL_COLUMNS \
    {"backend", .role = ROLE_NAME, .text = backend_text}, TASK_NAME_COLUMNS, \
    {"variant", TEXT_AT(variant), .role = ROLE_NAME}
#define PROBLEM_COLUMNS \
    {"params", TEXT_AT(params), .role = ROLE_SETTING}, \
    {"shape", .role = ROLE_SETTING, .text = shape_text_of}, \
    {"input", TEXT_AT(input), .role = ROLE_SETTING}, \
    {"threads", .numeric = true, .role = ROLE_SETTING, .text = unusual_threads}, \
    {"sample", TEXT_AT(sample_label), .role = ROLE_SETTING}
// clang-format on
