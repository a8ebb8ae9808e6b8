// Elementwise functions of one float. A reference is one line:
//   DEFINE_UNARY_OPERATION(tanh, tanh, tanhl, mpfr_tanh)
#pragma once

#include <math.h>

#include "reference/operation.h"
#include "reference/operations/unary_timing.h"

// One function at three precisions. The first two are within a few ULP, and set errno to ERANGE
// where they underflow, as the C library's do.
typedef struct {
  double (*in_double)(double x);
  long double (*in_long_double)(long double x);
  int (*in_mpfr)(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
} unary_function;

// Fills in all that `op` leaves out but its name and its context, a unary_function.
void unary_register(operation op);

// Any arguments after the functions are further fields of the operation.
#define DEFINE_UNARY_OPERATION(op, plain, extended, ...)                                           \
  DEFINE_UNARY_OPERATION_(op, plain, extended, __VA_ARGS__, )
#define DEFINE_UNARY_OPERATION_(op, plain, extended, authority, ...)                               \
  __attribute__((constructor)) static void register_unary_##op(void) {                             \
    static const unary_function FUNCTION = {plain, extended, authority};                           \
    unary_register((operation){.name = #op, .context = &FUNCTION, __VA_ARGS__});                   \
  }
