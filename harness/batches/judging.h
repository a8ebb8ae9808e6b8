// Judges saved outputs, of one call or of many, to one verdict.
#pragma once

#include "harness/attempts/appraisal.h"
#include "harness/batches/batch.h"
#include "reports/result.h"

typedef struct {
  trial_settings trials;
  ulpb_claim claim;
  bool is_batch; // a failure is then shown on its own line alone, under its tensor's name
} judging_settings;

// `calls` is an array of batch_call with their outputs, all of one operation and types. The failure
// is that of the first. The caller names the result's backend and input.
struct result *judge_calls(const judging_settings *settings, const GArray *calls);
