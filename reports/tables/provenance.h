// Where the results come from.
#pragma once

#include "reports/tables/sheet.h"

sheet *runs_of(const json_t *document);
sheet *compilers_of(const json_t *results);
