// What tensor files call the types of elements.
#pragma once

#include "reference/types.h"

typedef enum { FORMAT_NPY, FORMAT_NPZ, FORMAT_SAFETENSORS } tensor_format;

// NULL if it is unknown. A .npy dtype is given without its byte order.
const element_type *dtype_type(tensor_format format, const char *dtype);

// NULL if the format lacks the type. NumPy lacks bf16, which is only read.
const char *dtype_name(tensor_format format, const element_type *type);

// No kernel takes bool, s64, u16, u32 or u64, which can only be decoded. A comparison's result may
// be stored in them.
static inline bool is_kernel_type(const element_type *type) { return type->encode; }
