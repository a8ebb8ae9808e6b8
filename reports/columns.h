// The tables that every format shows: which columns each kind of result has, and their text.
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef struct column {
  const char *heading;
  const char *key;
  const char *format;                  // of a number; NULL for text
  char *(*text)(const json_t *result); // replaces the other two
} column;

typedef struct {
  const char *title;
  bool (*takes)(const json_t *result);
  const column *columns; // ends with an entry that has no heading
} table_kind;

// Ends with an entry that has no title. Failures and skips are told apart from the tables too.
extern const table_kind TABLE_KINDS[];

// Never NULL; empty where the column does not apply.
char *cell_text(const column *which, const json_t *result);

// Whether any of the rows has something in the column.
bool column_is_used(const column *which, const json_t *rows);

// As in "avx2 softmax f32 default on 64x1024".
char *subject_text(const json_t *result);

// As in "emulated: qemu-aarch64, 256 bits".
char *execution_text(const json_t *result);

// A failure's element and case, as lines; may be empty.
char *failure_details(const json_t *result);
