// Google Benchmark, from C.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The seconds that `calls` calls of one contender take, by the runner's own clock, or a negative
// number if it cannot be timed.
typedef double timer_sample(void *context, size_t contender, uint64_t calls);

// Times each contender in `rounds` rounds of at least `round_seconds`, all in one random order.
// Fills seconds_per_call[contender * rounds + round]; a round that failed stays as it was.
void timer_compare(size_t contenders, size_t rounds, double round_seconds, timer_sample *sample,
                   void *context, double *seconds_per_call);

// Times `count` batches of `calls` calls, one after the other; `sample` gets each batch's position
// for its contender. Fills seconds_per_call[position]; a batch that failed stays as it was.
void timer_sequence(size_t count, uint64_t calls, timer_sample *sample, void *context,
                    double *seconds_per_call);

#ifdef __cplusplus
}
#endif
