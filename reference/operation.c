#include "reference/operation.h"

#include <math.h>

enum { MOST_OPERATIONS = 64 };

static const operation *known[MOST_OPERATIONS + 1];

void operation_register(const operation *op) {
  size_t at = 0;
  while (known[at]) {
    at++;
  }
  g_assert(at < MOST_OPERATIONS);
  for (; at > 0 && strcmp(known[at - 1]->name, op->name) > 0; at--) {
    known[at] = known[at - 1];
  }
  known[at] = op;
}

const operation *const *all_operations(void) { return known; }

const operation *operation_named(const char *name) {
  const operation *const *op = known;
  while (*op && g_ascii_strcasecmp((*op)->name, name) != 0) {
    op++;
  }
  return *op;
}

// MAX_PARAMS if the operation has no parameter of the name before the "=".
static size_t param_index(const operation *op, const char *assignment) {
  g_autofree char *name = g_strstrip(g_strndup(assignment, strcspn(assignment, "=")));
  for (size_t i = 0; op->param_names && op->param_names[i]; i++) {
    if (g_ascii_strcasecmp(op->param_names[i], name) == 0) {
      return i;
    }
  }
  return MAX_PARAMS;
}

bool operation_has_param(const operation *op, const char *assignment) {
  return param_index(op, assignment) < MAX_PARAMS;
}

char *operation_parse_params(const operation *op, const char *text, type_pair types,
                             parameters *result) {
  *result = (parameters){0};
  g_auto(GStrv) assignments = g_strsplit(text ? text : "", ",", -1);
  char *values[MAX_PARAMS] = {0};
  for (GStrv each = assignments; *each; each++) {
    const size_t index = param_index(op, *each);
    if (!strchr(*each, '=')) {
      return g_strdup_printf("write a parameter as name=value, not '%s'", *each);
    }
    if (index == MAX_PARAMS || values[index]) {
      return g_strdup_printf(index == MAX_PARAMS ? "%s has no parameter '%.*s'"
                                                 : "%s got '%.*s' twice",
                             op->name, (int)strcspn(*each, "="), *each);
    }
    values[index] = g_strstrip(strchr(*each, '=') + 1);
  }
  return op->parse_params ? op->parse_params(values, types, result) : NULL;
}

bool parse_number(const char *text, double *number) {
  char *end = NULL;
  *number = g_ascii_strtod(text, &end);
  return end != text && !*end && isfinite(*number);
}

const pattern *operation_pattern(const operation *op, const char *name) {
  return g_str_has_prefix(name, "timed_")
             ? pattern_named(operation_timing_patterns(op), name + strlen("timed_"))
             : pattern_named(op->patterns, name);
}
