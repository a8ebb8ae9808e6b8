// SLEEF's functions of 1 ULP, and as the variant u35 those of 3.5 ULP, where it has them.
#include <sleef.h>

#define SLEEF_F32(name, ulp)                                                                       \
  BY_WIDTH(Sleef_##name##f16_##ulp##avx512f, Sleef_##name##f8_##ulp##avx2, Sleef_##name##f4_##ulp)
#define F32(name) SLEEF_F32(name, u10)
#define F64(name)                                                                                  \
  BY_WIDTH(Sleef_##name##d8_u10avx512f, Sleef_##name##d4_u10avx2, Sleef_##name##d2_u10)
#define POW_F32 F32(pow)
#include "backends/peers/vector_math.h"

#define ROUGH(name) SLEEF_F32(name, u35)
DEFINE_KERNEL(log_u35, LOG(ROUGH, float, a))
DEFINE_KERNEL(tanh_u35, TANH(ROUGH, float, a))
DEFINE_KERNEL(gelu_tanh_u35, GELU_TANH(ROUGH, float, a))

static const ulpb_kernel ROWS[] = {
    VECTOR_MATH_ROWS,
    VECTOR_ROW(log, f32, "u35", log_u35),
    VECTOR_ROW(tanh, f32, "u35", tanh_u35),
    VECTOR_ROW(gelu_tanh, f32, "u35", gelu_tanh_u35),
};

#define QUOTED(text) #text
#define DOTTED(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)
PEER_EXPORT(ROWS,
            "SLEEF " DOTTED(SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR, SLEEF_VERSION_PATCHLEVEL));
