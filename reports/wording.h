// The phrases that all formats share. Each is a new string, and empty where it does not apply.
#pragma once

#include "reports/results.h"

// As in "avx2 softmax f32 default on generated (64x1024)".
char *subject_text(const json_t *result);

// As in "emulated: qemu-aarch64, 256 bits".
char *execution_text(const json_t *result);

// As in "8x128x49, axis 1".
char *shape_text_of(const json_t *result);

// Of a document or one of its runs.
char *seed_text(const json_t *run);

// "ULP" or "LSB"; not a new string.
const char *unit_of(const json_t *result);

// A figure of error with the result's unit, as in "1.250 ULP".
char *error_text(const json_t *result, double error);

// The gate's ratio as a change, as in "+5.1% (+4.0% to +6.3%)".
char *change_text(const json_t *result);

// The subject, how it ran, and the reason for its verdict.
char *complaint_text(const json_t *result);

// What explains a failure, as an array of {"label", "text"}.
json_t *failure_details(const json_t *result);

// The same as lines of "label: text", each after `indent`.
char *failure_lines(const json_t *result, const char *indent);

typedef struct {
  const char *verdict; // pass, fail, inconclusive, incomplete, or skip if nothing was checked
  const char *words;
} standing;

// Of a presentable document.
standing standing_of(const json_t *document);
