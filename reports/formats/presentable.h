// What every format starts from.
#pragma once

#include "reports/document.h"

// A new document in the form that documents_merge gives, and fit to show: its text is printable,
// emulated results have no times, figures from different samples have labels, and problems that did
// not apply have become notes.
struct document *presentable(const struct document *document);

// With control characters spelled out, as in \n or \u001b. Changed text is interned.
const char *printable(const char *text);
