// Results as one self-contained page.
#pragma once

#include <jansson.h>

// `documents` is an array of result documents.
char *html_report(const json_t *documents);
