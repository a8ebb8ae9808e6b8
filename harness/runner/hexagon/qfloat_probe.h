#pragma once

#include <stdbool.h>

// Whether HVX qfloat instructions compute what they should. Where they do not exist, it may crash.
bool qfloat_computes(void);
