// Keeps a page small. unpack.js undoes it.
#pragma once

#include <glib.h>

// Appends HTML. If it is long, it goes in as gzip in base64, and then only shows with JavaScript.
void append_packed(GString *page, const char *html);
