// Makes the call that a request describes.
#pragma once

#include <stdbool.h>

#include "harness/runner/protocol.h"

// Serves WIRE_PREPARE, WIRE_RUN, WIRE_TIME and WIRE_COPY.
void call_kernel(const wire_request *request);

// Whether the harness is counting the instructions of the call in progress.
bool call_is_counted(void);
