// SLEEF's functions of 1 ULP, the only ones that it has for exp and for pow over the whole range.
#include <sleef.h>

#define EXP_F32 BY_WIDTH(Sleef_expf16_u10avx512f, Sleef_expf8_u10avx2, Sleef_expf4_u10)
#define EXP_F64 BY_WIDTH(Sleef_expd8_u10avx512f, Sleef_expd4_u10avx2, Sleef_expd2_u10)
#define POW_F32 BY_WIDTH(Sleef_powf16_u10avx512f, Sleef_powf8_u10avx2, Sleef_powf4_u10)
#include "backends/peers/vector_math.h"

#define QUOTED(text) #text
#define DOTTED(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)
PEER_EXPORT(ROWS,
            "SLEEF " DOTTED(SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR, SLEEF_VERSION_PATCHLEVEL));
