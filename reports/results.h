// Result files, which docs/results.md describes. In memory they stay JSON.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { RESULT_FORMAT = 1 };

json_t *document_new(void);
json_t *document_results(const json_t *document);
char *document_text(const json_t *document);
json_t *document_parse(GBytes *contents, GError **error);

// A value that does not apply (no text, or a number that is not finite) leaves its field out.
void put_text(json_t *object, const char *key, const char *text);
void put_format(json_t *object, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
void put_number(json_t *object, const char *key, double number);
void put_count(json_t *object, const char *key, uint64_t count);
void put_flag(json_t *object, const char *key, bool flag);

// Returns the result.
json_t *with_verdict(json_t *result, const char *verdict, const char *reason);

// A missing field reads as "" or NaN.
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
bool has_text(const json_t *object, const char *key, const char *text);

typedef struct {
  size_t passed, failed, skipped;
  size_t listed; // with no verdict
} verdict_counts;

verdict_counts count_verdicts(const json_t *results);

// As in "12 passed, 1 failed, 2 skipped".
char *verdict_counts_text(verdict_counts counts);
