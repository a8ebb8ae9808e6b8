#include "reference/types.h"

#include <glib.h>
#include <math.h>

#include <ulpbench/backend.h>

#include "reference/vectorised.h"

#define DEFINE_DECODER(name, c_type)                                                               \
  VECTORISED static void name(const void *elements, double *values, size_t count) {                \
    for (size_t i = 0; i < count; i++) {                                                           \
      values[i] = ((const c_type *)elements)[i];                                                   \
    }                                                                                              \
  }
DEFINE_DECODER(decode_f64, double)
DEFINE_DECODER(decode_f32, float)
DEFINE_DECODER(decode_s32, int32_t)
DEFINE_DECODER(decode_s16, int16_t)
DEFINE_DECODER(decode_s8, int8_t)
DEFINE_DECODER(decode_u8, uint8_t)

static void decode_16_bit_float(const uint16_t *elements, double *values, size_t count,
                                int fraction_bits) {
  const int all_ones = 0x7fff >> fraction_bits;
  for (size_t i = 0; i < count; i++) {
    const int exponent = elements[i] >> fraction_bits & all_ones;
    const int fraction = elements[i] & ((1 << fraction_bits) - 1);
    double size = fraction ? NAN : INFINITY;
    if (exponent != all_ones) {
      size = ldexp(fraction + (exponent ? 1 << fraction_bits : 0),
                   MAX(exponent, 1) - all_ones / 2 - fraction_bits);
    }
    values[i] = elements[i] >> 15 ? -size : size;
  }
}

static void decode_f16(const void *elements, double *values, size_t count) {
  decode_16_bit_float(elements, values, count, 10);
}

static void decode_bf16(const void *elements, double *values, size_t count) {
  decode_16_bit_float(elements, values, count, 7);
}

static void encode_f32(const double *values, void *elements, size_t count) {
  for (size_t i = 0; i < count; i++) {
    ((float *)elements)[i] = (float)values[i];
  }
}

static const element_type TYPES[] = {
    {"f64", ULPB_F64, 8, 53, -1022, 1023, decode_f64, NULL},
    {"f32", ULPB_F32, 4, 24, -126, 127, decode_f32, encode_f32},
    {"f16", ULPB_F16, 2, 11, -14, 15, decode_f16, NULL},
    {"bf16", ULPB_BF16, 2, 8, -126, 127, decode_bf16, NULL},
    {"s32", ULPB_S32, 4, 0, 0, 0, decode_s32, NULL},
    {"s16", ULPB_S16, 2, 0, 0, 0, decode_s16, NULL},
    {"s8", ULPB_S8, 1, 0, 0, 0, decode_s8, NULL},
    {"u8", ULPB_U8, 1, 0, 0, 0, decode_u8, NULL},
};

const element_type *type_named(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
    if (g_ascii_strcasecmp(name, TYPES[i].name) == 0) {
      return &TYPES[i];
    }
  }
  return NULL;
}

double type_value_at(const element_type *type, const void *elements, size_t index) {
  double value = 0;
  type->decode((const char *)elements + index * type->bytes, &value, 1);
  return value;
}

double type_round(const element_type *type, double value) {
  _Alignas(double) char element[sizeof(double)];
  type->encode(&value, element, 1);
  return type_value_at(type, element, 0);
}

bool type_pair_parse(const char *text, type_pair *pair) {
  g_auto(GStrv) names = g_strsplit(text, ":", 2);
  pair->input = names[0] ? type_named(names[0]) : NULL;
  pair->output = names[0] && names[1] ? type_named(names[1]) : pair->input;
  return pair->input && pair->output;
}

char *type_pair_text(type_pair pair) {
  return g_strjoin(":", pair.input->name, pair.input == pair.output ? NULL : pair.output->name,
                   NULL);
}
