#include "harness/tensors/dtype.h"

#include <glib.h>

#define DEFINE_STORED_TYPE(object, type_name, c_type, read_as)                                     \
  static void decode_##object(const void *elements, double *values, size_t count) {                \
    for (size_t i = 0; i < count; i++) {                                                           \
      values[i] = (double)(read_as)((const c_type *)elements)[i];                                  \
    }                                                                                              \
  }                                                                                                \
  static const element_type object = {                                                             \
      .name = (type_name), .bytes = sizeof(c_type), .decode = decode_##object};
DEFINE_STORED_TYPE(BOOL, "bool", uint8_t, bool)
DEFINE_STORED_TYPE(S64, "s64", int64_t, int64_t)
DEFINE_STORED_TYPE(U16, "u16", uint16_t, uint16_t)
DEFINE_STORED_TYPE(U32, "u32", uint32_t, uint32_t)
DEFINE_STORED_TYPE(U64, "u64", uint64_t, uint64_t)

static const struct {
  const char *names[2]; // NumPy's, and that of safetensors
  const char *kernel_type;
  const element_type *stored_type;
} DTYPES[] = {
    {{"f8", "F64"}, .kernel_type = "f64"},  {{"f4", "F32"}, .kernel_type = "f32"},
    {{"f2", "F16"}, .kernel_type = "f16"},  {{NULL, "BF16"}, .kernel_type = "bf16"},
    {{"i4", "I32"}, .kernel_type = "s32"},  {{"i2", "I16"}, .kernel_type = "s16"},
    {{"i1", "I8"}, .kernel_type = "s8"},    {{"u1", "U8"}, .kernel_type = "u8"},
    {{"b1", "BOOL"}, .stored_type = &BOOL}, {{"i8", "I64"}, .stored_type = &S64},
    {{"u2", "U16"}, .stored_type = &U16},   {{"u4", "U32"}, .stored_type = &U32},
    {{"u8", "U64"}, .stored_type = &U64},
};

static const element_type *type_at(size_t row) {
  return DTYPES[row].stored_type ? DTYPES[row].stored_type : type_named(DTYPES[row].kernel_type);
}

const element_type *dtype_type(tensor_format format, const char *dtype) {
  if (format != FORMAT_SAFETENSORS && strcmp(dtype, "V2") == 0) {
    return type_named("bf16"); // two opaque bytes, which is how NumPy saves ml_dtypes' bfloat16
  }
  for (size_t i = 0; i < G_N_ELEMENTS(DTYPES); i++) {
    if (g_strcmp0(DTYPES[i].names[format == FORMAT_SAFETENSORS], dtype) == 0) {
      return type_at(i);
    }
  }
  return NULL;
}

const char *dtype_name(tensor_format format, const element_type *type) {
  for (size_t i = 0; i < G_N_ELEMENTS(DTYPES); i++) {
    if (type_at(i) == type) {
      return DTYPES[i].names[format == FORMAT_SAFETENSORS];
    }
  }
  return NULL;
}
