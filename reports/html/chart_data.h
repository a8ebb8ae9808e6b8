// What the page's charts are drawn from.
#pragma once

#include "reports/document.h"

// JSON that is safe inside a script element: {"runs", "results"}, with only the fields in use.
char *chart_data(const GArray *runs, const GPtrArray *results);
