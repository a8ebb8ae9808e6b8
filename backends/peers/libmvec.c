// glibc's vector functions for x86-64, which a compiler calls when it vectorises expf and powf.
#include <gnu/libc-version.h>
#include <stdio.h>

#include "backends/peers/vector_width.h"

// No header declares them. The vector function ABI gives their names.
f32_vector mvec_expf(f32_vector x) __asm__(BY_WIDTH("_ZGVeN16v_expf", "_ZGVdN8v_expf",
                                                    "_ZGVbN4v_expf"));
f64_vector mvec_exp(f64_vector x) __asm__(BY_WIDTH("_ZGVeN8v_exp", "_ZGVdN4v_exp", "_ZGVbN2v_exp"));
f32_vector mvec_powf(f32_vector x,
                     f32_vector y) __asm__(BY_WIDTH("_ZGVeN16vv_powf", "_ZGVdN8vv_powf",
                                                    "_ZGVbN4vv_powf"));

#define EXP_F32 mvec_expf
#define EXP_F64 mvec_exp
#define POW_F32 mvec_powf
#include "backends/peers/vector_math.h"

static char version[32];

__attribute__((constructor)) static void name_version(void) {
  snprintf(version, sizeof version, "glibc %s", gnu_get_libc_version());
}

PEER_EXPORT(ROWS, version);
