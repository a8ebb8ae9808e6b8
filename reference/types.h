// Element types, and their values as doubles, which hold each of them exactly.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "reference/bits.h"

typedef struct {
  const char *name;
  uint32_t code; // ULPB_F32 and so on
  size_t bytes;
  int digits;       // of the significand; 0 for an integer
  int min_exponent; // of the least normal number
  int max_exponent;
  double lowest, highest; // finite
  void (*decode)(const void *elements, double *values, size_t count);
  // Rounds to nearest even. Integers saturate, and take NaN as 0.
  void (*encode)(const double *values, void *elements, size_t count);
} element_type;

// Such as f32, float32 or torch.float32, in any letter case; NULL if there is none.
const element_type *type_named(const char *name);

double type_value_at(const element_type *type, const void *elements, size_t index);
double type_round(const element_type *type, double value);

// The gap between the type's numbers at `value`.
static inline double type_spacing(const element_type *type, double value) {
  if (!type->digits) {
    return 1;
  }
  const int64_t exponent = (int64_t)(bits_of_double(value) >> 52 & 0x7ff) - 1023;
  const int64_t binade = exponent > type->min_exponent ? exponent : type->min_exponent;
  return power_of_two(binade) * power_of_two(1 - type->digits);
}

// 0 for an integer type, which has no subnormals.
static inline double type_least_normal(const element_type *type) {
  return type->digits ? power_of_two(type->min_exponent) : 0;
}

// u: the largest relative error of rounding to a float type.
static inline double type_roundoff(const element_type *type) { return power_of_two(-type->digits); }

typedef struct {
  const element_type *input, *output;
} type_pair;

// Whether the type's name is among `names`, which spaces separate.
bool type_is_among(const element_type *type, const char *names);

// f32, f16 or bf16, each to itself.
static inline bool takes_narrow_floats(type_pair types) {
  return types.input == types.output && type_is_among(types.input, "f32 f16 bf16");
}

// Reads "f32" or "s8:s16".
bool type_pair_parse(const char *text, type_pair *pair);
char *type_pair_text(type_pair pair);

static inline bool type_pair_equal(type_pair a, type_pair b) {
  return a.input == b.input && a.output == b.output;
}

void type_convert(const element_type *from, const void *source, const element_type *to,
                  void *converted, size_t count);
