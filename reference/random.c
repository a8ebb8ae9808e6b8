#include "reference/random.h"

#include <Random123/philox.h>
#include <glib.h>
#include <math.h>

uint64_t random_bits(random_source *source) {
  const philox2x64_ctr_t counter = {{source->drawn++, source->stream}};
  return philox2x64(counter, (philox2x64_key_t){{source->seed}}).v[0];
}

size_t random_below(random_source *source, size_t limit) { return random_bits(source) % limit; }

double random_uniform(random_source *source) {
  return ((double)(random_bits(source) >> 12) + 0.5) * 0x1p-52;
}

enum { NORMAL_BITS = 14 };

// Box and Muller's transform, once; a draw picks an entry and fills in the digits below it.
static void *make_normals(void *unused) {
  (void)unused;
  static double normals[1 << NORMAL_BITS];
  random_source source = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(normals); i++) {
    const double radius = sqrt(-2 * log(random_uniform(&source)));
    normals[i] = radius * cos(2 * M_PI * random_uniform(&source));
  }
  return normals;
}

double random_normal(random_source *source) {
  static GOnce once = G_ONCE_INIT;
  const double *normals = g_once(&once, make_normals, NULL);
  const uint64_t bits = random_bits(source);
  return normals[bits >> (64 - NORMAL_BITS)] + (double)(int64_t)(bits << NORMAL_BITS) * 0x1p-71;
}
