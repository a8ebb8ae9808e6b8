// glibc's vector functions for x86-64, which a compiler calls when it vectorises a loop.
#include <gnu/libc-version.h>
#include <stdio.h>

#include "backends/peers/vector_width.h"

// No header declares them. The vector function ABI gives their names.
#define DECLARE(name)                                                                              \
  f32_vector mvec_##name##f(f32_vector x) __asm__(                                                 \
      BY_WIDTH("_ZGVeN16v_", "_ZGVdN8v_", "_ZGVbN4v_") #name "f");                                 \
  f64_vector mvec_##name(f64_vector x) __asm__(                                                    \
      BY_WIDTH("_ZGVeN8v_", "_ZGVdN4v_", "_ZGVbN2v_") #name)
DECLARE(exp);
DECLARE(log);
DECLARE(tanh); // this and erf came with glibc 2.35
DECLARE(erf);
f32_vector mvec_powf(f32_vector x,
                     f32_vector y) __asm__(BY_WIDTH("_ZGVeN16vv_powf", "_ZGVdN8vv_powf",
                                                    "_ZGVbN4vv_powf"));

#define F32(name) mvec_##name##f
#define F64(name) mvec_##name
#define POW_F32 mvec_powf
#include "backends/peers/vector_math.h"

static char version[32];

__attribute__((constructor)) static void name_version(void) {
  snprintf(version, sizeof version, "glibc %s", gnu_get_libc_version());
}

static const ulpb_kernel ROWS[] = {VECTOR_MATH_ROWS};
PEER_EXPORT(ROWS, version);
