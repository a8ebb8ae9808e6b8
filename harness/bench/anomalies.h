// Faults that only timing shows: cliffs between neighbouring lengths, and slow kinds of input.
#pragma once

#include <jansson.h>

// Adds notes to the bench results of one operation and pair of types.
void note_anomalies(json_t *results);
