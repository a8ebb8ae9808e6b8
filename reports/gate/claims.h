#pragma once

#include <jansson.h>

// A new text with each way in which the second claim promises less, or NULL. A claim may be NULL.
char *claim_loosening(const json_t *before, const json_t *after);
