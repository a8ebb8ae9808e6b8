// What a failure shows, as far as a claim might account for it.
#pragma once

#include "harness/attempts/appraisal.h"
#include "harness/errors.h"
#include "reference/judge_inputs.h"

typedef struct {
  error_code code; // below FAULT_CRASH if nothing failed
  overrun overrun;
  finding culprit;
  input_summary inputs; // of the culprit, if it is found
  double missed_by;     // as in a judgement
} symptom;

// `data` may be NULL if there is no culprit.
symptom symptom_of(const outcome *result, dataset *data);

static inline bool shows_fault(const symptom *seen) { return seen->code >= FAULT_CRASH; }
