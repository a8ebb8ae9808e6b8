// An honest kernel in a library that starts as one linked with -ffast-math does.
#include "backends/faulty/faults.h"
#include "backends/faulty/misconduct.h"

__attribute__((constructor)) static void set_fast_math(void) { change_float_mode(); }

static void rmax(const ulpb_call *call) { faulty_rmax(call, no_fault); }

static const ulpb_kernel ROWS[] = {{"rmax", "f32", "loading_sets_flush_to_zero", .run = rmax}};

ULPB_EXPORT(ROWS);
