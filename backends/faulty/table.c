#include "backends/faulty/faults.h"
#include "backends/faulty/misconduct.h"

// Tests build with -DPLANTED=0, to show that each kernel passes but for its fault.
#ifndef PLANTED
#define PLANTED 1
#endif

#define CLAIM(...) {.size = sizeof(ulpb_claim), __VA_ARGS__}
static const ulpb_claim ONE_ULP = CLAIM(.max_ulp = 1);
static const ulpb_claim SIX_ULP = CLAIM(.max_ulp = 6, .flags = ULPB_FLUSHES_SUBNORMALS);
static const ulpb_claim STRIDED = CLAIM(.max_ulp = ULPB_NO_BOUND, .flags = ULPB_STRIDED);
static const ulpb_claim IN_PLACE = CLAIM(.max_ulp = ULPB_NO_BOUND, .flags = ULPB_IN_PLACE);
static const ulpb_claim OVERREADS = CLAIM(.max_ulp = ULPB_NO_BOUND, .overread = 16);

static const char *ask_for_one_vector(const ulpb_call *call, size_t *scratch_bytes) {
  (void)call;
  *scratch_bytes = LANES * sizeof(float);
  return NULL;
}

#define DEFINE(op, types, name, claim)                                                             \
  static void run_##name(const ulpb_call *call) {                                                  \
    faulty_##op(call, PLANTED ? (name) : no_fault);                                                \
    if (PLANTED && (name) == clobbers_register) {                                                  \
      clobber_saved_register();                                                                    \
    }                                                                                              \
  }
FAULTS(DEFINE)

#define ROW(op, types, name, claim)                                                                \
  {#op, types, #name, NULL, claim, run_##name, ask_for_one_vector},
static const ulpb_kernel ROWS[] = {FAULTS(ROW)};

ULPB_EXPORT(ROWS);
