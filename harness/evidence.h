// Puts a worst case or a failure into words and JSON.
#pragma once

#include <jansson.h>

#include "harness/problem.h"
#include "reference/judge.h"

json_t *evidence_of_problem(const problem *which);
json_t *evidence_of_element(const problem *which, const dataset *data, const finding *element);

GError *explain_violation(const finding *wrong, bool unwritten);

// Names a result's input, and its shape and axis unless `which` is NULL.
void put_problem(json_t *result, const char *input, const problem *which);
