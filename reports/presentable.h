// What every format starts from.
#pragma once

#include <jansson.h>

// A new document in the form that documents_merge gives, and fit to show: control characters are
// spelled out, as in \n or \u001b, and emulated results have no times.
json_t *presentable(const json_t *document);
