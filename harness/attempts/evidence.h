// Puts a worst case or a failure into JSON.
#pragma once

#include <jansson.h>

#include "harness/problems/problem.h"
#include "reference/judge.h"

// `element` need not be found.
json_t *evidence_of(const problem *which, dataset *data, const finding *element);

// The likely cause of a wrong element in plain words, or NULL.
const char *diagnose(dataset *data, const finding *element);

// Names a result's input, its parameters and threads, and its shape and axis if `with_shape`.
void put_problem(json_t *result, const char *input, const problem *which, bool with_shape);

// The names of a problem's files, or of its pattern.
char *input_name(const problem *which);

void add_note(json_t *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
