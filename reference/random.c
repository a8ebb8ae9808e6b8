#include "reference/random.h"

#include <Random123/philox.h>
#include <math.h>

uint64_t random_bits(random_source *source) {
  const philox2x64_ctr_t counter = {{source->drawn++, source->stream}};
  return philox2x64(counter, (philox2x64_key_t){{source->seed}}).v[0];
}

size_t random_below(random_source *source, size_t limit) { return random_bits(source) % limit; }

double random_uniform(random_source *source) {
  return ((double)(random_bits(source) >> 12) + 0.5) * 0x1p-52;
}

// Box and Muller's transform.
double random_normal(random_source *source) {
  const double radius = sqrt(-2 * log(random_uniform(source)));
  return radius * cos(2 * M_PI * random_uniform(source));
}
