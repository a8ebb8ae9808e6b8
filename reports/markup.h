// For HTML and XML.
#pragma once

#include <glib.h>

// Every argument is escaped.
void append_markup(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
