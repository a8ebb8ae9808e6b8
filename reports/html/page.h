// One self-contained page. Its scripts add charts, sorting, filters, and a long table of parts.
#pragma once

#include "reports/document.h"

// Appends a presentable document to `page`.
void write_html(GString *page, const struct document *document);
