// The phrases that all formats share. Each is a new string, and empty where it does not apply.
#pragma once

#include "reports/document.h"
#include "reports/predicates.h"

// As in "avx2 softmax f32 default on generated (64x1024)".
char *subject_text(const struct result *result);

// Of the first of these results, as in "hvx exp f32 default and 5 more".
char *group_subject_text(const GPtrArray *results);

// As in "emulated: qemu-aarch64, 256 bits".
char *execution_text(const struct result *result);

// As in "8x128x49, axis 1".
char *shape_text_of(const struct result *result);

// As in "y, rows up to 16, masked inputs".
char *part_text(const struct part *part);

// Its name, or else its size.
char *sample_text(const struct result *result);

char *seed_text(int64_t seed);

// As in "AMD EPYC (x86_64, 2 processors)", for each machine. Empty if the files name none.
char *machines_text(const struct document *document);

// These two are not new strings.
const char *unit_of(const struct result *result);  // "ULP" or "LSB"
const char *op_label(const struct result *result); // "(any)" if it is of a whole backend

// A figure of error with the result's unit, as in "1.250 ULP".
char *error_text(const struct result *result, double error);

// The gate's ratio as a change, as in "+5.1% (+4.0% to +6.3%)".
char *change_text(const struct result *result);

// The subject and how it ran; the reason for its verdict; and both.
char *complaint_subject(const struct result *result);
char *complaint_reason(const struct result *result);
char *complaint_text(const struct result *result);

// Of an accepted failure, as in "masks are finite (until 2027-03-01)".
char *acceptance_text(const struct result *result);

// What explains a failure, as a new array.
struct detail {
  const char *label, *text;
  bool is_for_shell;
};
GArray *failure_details(const struct result *result);

// The same as lines of "label: text", each after `indent`.
char *failure_lines(const struct result *result, const char *indent);

// As in "12 passed, 1 failed, 2 skipped".
char *verdict_counts_text(verdict_counts counts);

// As in "3 failed"; interned.
struct verdict_phrase {
  const char *text, *style;
};

// A new array with one for each verdict among the results, the gravest first.
GArray *verdict_phrases(const GPtrArray *results);

typedef struct {
  const char *style; // pass, fail, accepted, inconclusive, incomplete; skip if nothing was checked
  const char *words;
} standing;

standing standing_of(const struct document *document);

// What goes before complaint_text: FAIL, ACCEPTED or INCONCLUSIVE.
standing complaint_label(const struct result *result);
