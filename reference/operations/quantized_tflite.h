// The integer arithmetic of TensorFlow Lite's reference softmax, and where it is defined.
#pragma once

#include "reference/operation.h"

// Where a parameters' values hold what TensorFlow Lite derives from the scale and beta.
enum { TFLITE_MULTIPLIER = ULPB_BETA + 1, TFLITE_LEFT_SHIFT, TFLITE_DIFF_MIN };

// Fills those three. False if TensorFlow Lite refuses the scale and beta.
bool tflite_derive_constants(const element_type *input, double *params);

enum { TFLITE_TABLE_STEPS = 512 };

// The tables that the softmax of s16 interpolates: e^x on [-10, 0], and 1 / (1 + x) on [0, 1].
void tflite_tables(int16_t both[2][TFLITE_TABLE_STEPS + 1]);

// Gives each output less its zero point, unsaturated. False if C++ leaves the result undefined:
//   8-bit output    the sum of the exponentials is 512 or more, so the last shift is 32 or more;
//   s8:s16          that sum is 4096 or more, and overflows Q12.19;
//   s16             that sum is 65536 or more, and overflows Q16.15; or the left shift overflows
//                   x - max, which takes a scale * beta above 5.
bool tflite_softmax(const line *in, double *steps);
