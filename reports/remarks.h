// What a report lists beside its tables.
#pragma once

#include <jansson.h>

// The failed results, the inconclusive ones, and then peers' failures, as a new array.
json_t *complaints_of(const json_t *results);

// New arrays of strings: one for each backend and reason, and one for each distinct note.
json_t *skip_lines(const json_t *results);
json_t *note_lines(const json_t *document);
