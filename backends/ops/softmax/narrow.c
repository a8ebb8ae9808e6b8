// Long rows of a 16-bit or 8-bit type, converted on the way.
#define STRIPS_ARE_ROWS true
#include "backends/ops/softmax/batch.h"

#define NARROW_TYPES(X, ...)                                                                       \
  X(F16, __VA_ARGS__) X(BF16, __VA_ARGS__) X(S8, __VA_ARGS__) X(U8, __VA_ARGS__)
#define DEFINE_TYPE(name_of_type, name, variant)                                                   \
  DEFINE_STEPS(name##_##name_of_type, variant, .kind = ROW, .type = ULPB_##name_of_type)
#define OPERATION(type, name, keeps)                                                               \
  [ULPB_##type] = &(const row_operation){.inputs = 1,                                              \
                                         .rows = ROW_STEPS(name##_##type),                         \
                                         .keeps_values = (keeps),                                  \
                                         .large_batches = !(keeps),                                \
                                         .emits_earlier = true},

DEFINE_VARIANT(PLAIN, DEFAULT_VARIANT, .rough_ln2 = true)
NARROW_TYPES(DEFINE_TYPE, softmax, PLAIN)
const row_operation *const SOFTMAX_NARROW[] = {NARROW_TYPES(OPERATION, softmax, true)};

DEFINE_VARIANT(LOGARITHM, DEFAULT_VARIANT, .logarithm = true, .rough_ln2 = true)
NARROW_TYPES(DEFINE_TYPE, log_softmax, LOGARITHM)
const row_operation *const LOG_SOFTMAX_NARROW[] = {NARROW_TYPES(OPERATION, log_softmax, false)};
