// The top of the page: the verdict, the machine, what failed, and the main figures.
#pragma once

#include "reports/document.h"

// It links to each complaint as #failure-N, counting from 1.
void append_header(GString *page, const struct document *document, const GPtrArray *complaints);

void append_summary(GString *page, const GPtrArray *results);
