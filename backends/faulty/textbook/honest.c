// The backend `textbook`: each honest form, in each type.
#include "backends/faulty/textbook/variants.h"

static const ulpb_claim UNBOUNDED = CLAIM(ULPB_NO_BOUND);
static const ulpb_claim SIX_ULP = CLAIM(6);

#define DEFINE(op, name, claim) DEFINE_RUN(op, name)
FORMS(DEFINE)

#define ROWS_OF(op, name, claim)                                                                   \
  ROW(op, "f32", name, claim) ROW(op, "f16", name, claim) ROW(op, "bf16", name, claim)
static const ulpb_kernel ROWS[] = {FORMS(ROWS_OF)};

ULPB_EXPORT(ROWS);
