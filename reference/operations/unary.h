// Elementwise functions of one float. A reference is one line:
//   DEFINE_UNARY_OPERATION(tanh, tanh, tanhl, mpfr_tanh)
#pragma once

#include <math.h>

#include "reference/operations/mpfr_function.h"
#include "reference/operations/unary_timing.h"

// One function at three precisions. The C forms are within a few ULP, and set errno to ERANGE where
// they underflow, as the C library's do.
typedef struct {
  mpfr_function in_mpfr;
  double (*in_double)(double x);
  long double (*in_long_double)(long double x);
} unary_function;

// The filters of an operation whose context is a unary_function.
void unary_estimate(const line *in, double *const output[]);
void unary_estimate_long(const line *in, long double *const output[]);

// Fills in all that `op` leaves out but its name and its context.
operation unary_completed(operation op);

// Any arguments after the functions are further fields of the operation.
#define DEFINE_UNARY_OPERATION(op, plain, extended, ...)                                           \
  DEFINE_UNARY_OPERATION_(op, plain, extended, __VA_ARGS__, )
#define DEFINE_UNARY_OPERATION_(op, plain, extended, authority, ...)                               \
  __attribute__((constructor)) static void register_unary_##op(void) {                             \
    static const unary_function FUNCTION = {                                                       \
        .in_mpfr.of_one = (authority), .in_double = (plain), .in_long_double = (extended)};        \
    const operation whole =                                                                        \
        unary_completed((operation){.name = #op, .context = &FUNCTION, __VA_ARGS__});              \
    operation_register(&whole);                                                                    \
  }
