// Three quarters of all floats are so tiny or so huge that their exponential hardly moves.
#pragma once

#include "reference/judge.h"

// Judges consecutive inputs by the first and the last, if the operation is monotonic, and the
// filter and the output are each the same at both and so throughout. The largest error is then at
// an end. False if that does not hold, or if there is something to report. It needs no estimates.
bool judge_flat_run(const dataset *run, const judge_request *request, const void *output,
                    judgement *result);
