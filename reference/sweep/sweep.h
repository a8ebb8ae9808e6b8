// Judges a run of consecutive f32 inputs in a fraction of the time that its truth would take.
#pragma once

#include "reference/judge.h"

// Sets the estimates of a run that is_regular_run. Where no fit holds, each input gets the
// operation's own filter.
void estimate_run(dataset *run);

// Whether it is an aligned run of 2^6 to 2^15 consecutive f32 inputs.
bool is_regular_run(const dataset *run);

// Whether the claim leaves out all the inputs of such a run.
bool is_outside_domain(const ulpb_claim *claim, uint32_t first_bits, size_t count);

// As judge_outputs, where a few elements can stand for the run. Otherwise it returns false, and may
// have set the estimates. Estimates that the run already has are used.
bool judge_run(dataset *run, const judge_request *request, const void *output, judgement *result);
