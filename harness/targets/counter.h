// A session whose QEMU logs every block that it runs. That is slow, so it serves only for counting.
#pragma once

#include "harness/targets/profile.h"
#include "harness/targets/session.h"

struct counter;

// `target` has a `count_unit`. With `steps`, each block is one instruction, which is slower still.
struct counter *counter_open(const struct target *target, const library *code, bool steps,
                             GError **error);
void counter_close(struct counter *counter);

struct session *counter_session(const struct counter *counter);

// Put these around one exchange, in which the runner calls `boundary` twice.
void counter_watch(struct counter *counter, uint64_t boundary);
call_profile *counter_take_profile(struct counter *counter, GError **error);
