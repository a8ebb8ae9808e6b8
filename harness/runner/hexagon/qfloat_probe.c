// Some emulators run these instructions as unrelated ones, so only a computed value tells.
#include "harness/runner/hexagon/qfloat_probe.h"

#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>
#include <stdint.h>

typedef union {
  float value;
  int32_t bits;
} word;

static HVX_Vector splat(float value) { return Q6_V_vsplat_R((word){value}.bits); }

bool qfloat_computes(void) {
  const HVX_Vector product = Q6_Vqf32_vmpy_VsfVsf(splat(1.5f), splat(-2.25f));
  const HVX_Vector sum = Q6_Vsf_equals_Vqf32(Q6_Vqf32_vadd_Vqf32Vsf(product, splat(10.0f)));
  const float error = (word){.bits = Q6_R_vextract_VR(sum, 0)}.value - 6.625f;
  return error > -1e-5f && error < 1e-5f; // qfloat is inexact even where IEEE is exact
}
