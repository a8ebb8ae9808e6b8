// What a report lists beside its tables. Each is a new array.
#pragma once

#include "reports/document.h"

// The failures that count, the inconclusive results, and then accepted and peers' failures.
GPtrArray *complaints_of(const GPtrArray *results);

struct remark {
  const char *subject; // as in "hvx exp f32 default and 5 more"; empty if it is of the run
  const char *text;
  bool is_of_all; // it is a note that every result has
};

// One for each backend and reason, and one for each distinct note.
GArray *skip_remarks(const GPtrArray *results);
GArray *note_remarks(const struct document *document);

// One for each peer that failed, with the operations on which it did.
GArray *peer_remarks(const GPtrArray *results);

// Skips and notes as texts of "subject: text".
GPtrArray *skip_lines(const GPtrArray *results);
GPtrArray *note_lines(const struct document *document);
