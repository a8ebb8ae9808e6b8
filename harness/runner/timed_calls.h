// Times a kernel so that it has to do its work in every call.
//
// Between calls, neighbours along a line of the first input change places. A line keeps its values,
// so it stays valid for any operation, and no other memory is touched. Calls are timed in laps of
// about 2 microseconds, or one by one if they take longer. Before a lap, with the clock stopped,
// every line changes. Within a lap, one pair changes for each call, or a small input has several
// copies.
#pragma once

#include "harness/runner/load.h"

// Makes the request's calls, and sets the reply's `value` and `unwritten`.
void time_calls(kernel_function *run, const ulpb_call *call, const wire_request *request,
                wire_reply *reply);
