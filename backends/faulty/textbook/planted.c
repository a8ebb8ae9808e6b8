// The backend `faulty-textbook`: each planted fault, with no bound claimed.
#include "backends/faulty/textbook/variants.h"

static const ulpb_claim UNBOUNDED = CLAIM(ULPB_NO_BOUND);

#define DEFINE(op, types, name) DEFINE_RUN(op, name)
FAULTS(DEFINE)

#define ROW_OF(op, types, name) ROW(op, types, name, &UNBOUNDED)
static const ulpb_kernel ROWS[] = {FAULTS(ROW_OF)};

ULPB_EXPORT(ROWS);
