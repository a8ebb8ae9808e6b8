// The judge on the inputs just as they are, for judge_outputs to build on.
#pragma once

#include "reference/judge.h"

// A flag for each element of each output. Either array may be NULL.
typedef struct {
  bool *broken[MAX_OUTPUTS];         // set where an element fails
  const bool *forgiven[MAX_OUTPUTS]; // these count as no error
} element_marks;

judgement judge_with_marks(dataset *data, const judge_request *request, const void *const outputs[],
                           element_marks marks);
