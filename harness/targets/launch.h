// Starts a runner on a target.
#pragma once

#include "harness/runner/protocol.h"
#include "harness/targets/channel.h"
#include "harness/targets/target.h"

// Returns the channel once the runner has said hello. `shared_fd` is -1 without shared memory.
// `small` is for a target that starts_small.
channel *launch(const struct target *target, int shared_fd, bool small, wire_hello *hello,
                GError **error);
