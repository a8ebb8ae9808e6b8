#include "harness/runner/bare_function.h"

#include "harness/runner/cpu.h"

typedef void any_function(void);

static any_function *target;
static any_function *entry; // the target, or cpu_watch standing in for it
static wire_function described;

void bare_function_watch(bool watched) {
  cpu_watched = target;
  entry = watched ? cpu_watch : target;
}

static size_t columns_of(const ulpb_tensor *tensor) {
  return tensor->rank ? tensor->shape[tensor->rank - 1] : 1;
}

static size_t rows_of(const ulpb_tensor *tensor) {
  size_t rows = 1;
  for (uint32_t i = 0; i + 1 < tensor->rank; i++) {
    rows *= tensor->shape[i];
  }
  return rows;
}

static size_t count_of(const ulpb_call *call) {
  return rows_of(call->inputs[0]) * columns_of(call->inputs[0]);
}

// The inputs, the outputs, and then the count, or the rows and columns. A callee ignores the rest.
static void call_array(const ulpb_call *call) {
  uintptr_t words[WIRE_OPERANDS + 2] = {0};
  size_t next = 0;
  for (; next < call->input_count + call->output_count; next++) {
    words[next] = (uintptr_t)(next < call->input_count ? call->inputs[next]
                                                       : call->outputs[next - call->input_count])
                      ->data;
  }
  words[next] = described.signature == WIRE_MATRIX ? rows_of(call->inputs[0]) : count_of(call);
  words[next + 1] = described.signature == WIRE_MATRIX ? columns_of(call->inputs[0]) : 0;
  if (count_of(call)) { // many functions take it for granted that there is something to do
    ((void (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))entry)(
        words[0], words[1], words[2], words[3], words[4], words[5]);
  }
}

// The last input serves as the second argument, which a function of one ignores.
#define DEFINE_SCALAR(name, type)                                                                  \
  static void name(const ulpb_call *call) {                                                        \
    const type *a = call->inputs[0]->data;                                                         \
    const type *b = call->inputs[call->input_count - 1]->data;                                     \
    type (*const function)(type, type) = (type(*)(type, type))entry;                               \
    for (size_t i = 0, count = count_of(call); i < count; i++) {                                   \
      ((type *)call->outputs[0]->data)[i] = function(a[i], b[i]);                                  \
    }                                                                                              \
  }
DEFINE_SCALAR(call_floats, float)   // NOLINT(bugprone-macro-parentheses)
DEFINE_SCALAR(call_doubles, double) // NOLINT(bugprone-macro-parentheses)

static void call_scalar(const ulpb_call *call) {
  (call->inputs[0]->type == ULPB_F64 ? call_doubles : call_floats)(call);
}

static void call_xnnpack(const ulpb_call *call) {
  typedef void microkernel(size_t bytes, const float *x, const float *max, float *y, float *sum,
                           const void *params);
  const size_t columns = columns_of(call->inputs[0]);
  for (size_t row = 0; columns && row < rows_of(call->inputs[0]); row++) {
    ((microkernel *)entry)(
        columns * sizeof(float), (const float *)call->inputs[0]->data + row * columns,
        (const float *)call->inputs[1]->data + row, (float *)call->outputs[0]->data + row * columns,
        (float *)call->outputs[1]->data + row, call->state);
  }
}

// The harness sends the multiplier, the shift and diff_min after the two parameters.
static void call_cmsis(const ulpb_call *call) {
  typedef void softmax(const void *x, int32_t rows, int32_t columns, int32_t multiplier,
                       int32_t shift, int32_t diff_min, void *y);
  if (count_of(call)) {
    ((softmax *)entry)(call->inputs[0]->data, (int32_t)rows_of(call->inputs[0]),
                       (int32_t)columns_of(call->inputs[0]), (int32_t)call->params[2],
                       (int32_t)call->params[3], (int32_t)call->params[4], call->outputs[0]->data);
  }
}

#if !defined(__hexagon__)
enum { MOST_VECTOR_BYTES = 256 };

typedef void vector_loop(const char *a, const char *b, char *y, size_t bytes);

// Whole vectors go straight through; the tail goes through a padded copy.
static void call_in_vectors(const ulpb_call *call, vector_loop *loop, size_t width) {
  const size_t bytes =
      count_of(call) * (call->inputs[0]->type == ULPB_F64 ? sizeof(double) : sizeof(float));
  const size_t whole = bytes - bytes % width;
  const char *a = call->inputs[0]->data;
  const char *b = call->inputs[call->input_count - 1]->data;
  char *y = call->outputs[0]->data;
  loop(a, b, y, whole);
  if (whole < bytes) {
    char tails[3][MOST_VECTOR_BYTES] = {0};
    __builtin_memcpy(tails[0], a + whole, bytes - whole);
    __builtin_memcpy(tails[1], b + whole, bytes - whole);
    loop(tails[0], tails[1], tails[2], width);
    __builtin_memcpy(y + whole, tails[2], bytes - whole);
  }
}

#define DEFINE_VECTOR(width, ...)                                                                  \
  __VA_ARGS__ static void loop_##width(const char *a, const char *b, char *y, size_t bytes) {      \
    typedef float vector __attribute__((vector_size(width)));                                      \
    typedef vector in_memory __attribute__((aligned(1), may_alias));                               \
    vector (*const function)(vector, vector) = (vector(*)(vector, vector))entry;                   \
    for (size_t at = 0; at < bytes; at += (width)) {                                               \
      *(in_memory *)(y + at) =                                                                     \
          function(*(const in_memory *)(a + at), *(const in_memory *)(b + at));                    \
    }                                                                                              \
  }                                                                                                \
  static void call_vector_##width(const ulpb_call *call) {                                         \
    call_in_vectors(call, loop_##width, width);                                                    \
  }
DEFINE_VECTOR(16, )
#endif

#if defined(__x86_64__)
DEFINE_VECTOR(32, __attribute__((target("avx"))))
DEFINE_VECTOR(64, __attribute__((target("avx512f"))))
#endif

#if defined(__aarch64__)
// In watch_arm64.S: it passes z0, z1 and a true p0, which suits masked and unmasked functions.
size_t cpu_scalable_bytes(void);
void cpu_call_scalable(const char *a, const char *b, char *y, any_function *function);

static void loop_scalable(const char *a, const char *b, char *y, size_t bytes) {
  for (size_t at = 0, width = cpu_scalable_bytes(); at < bytes; at += width) {
    cpu_call_scalable(a + at, b + at, y + at, entry);
  }
}

static void call_scalable(const ulpb_call *call) {
  call_in_vectors(call, loop_scalable, cpu_scalable_bytes());
}
#endif

static const struct {
  uint32_t signature, vector_bytes;
  void (*run)(const ulpb_call *call);
} ADAPTERS[] = {
    {WIRE_ARRAY, 0, call_array},       {WIRE_MATRIX, 0, call_array},
    {WIRE_SCALAR, 0, call_scalar},     {WIRE_XNNPACK, 0, call_xnnpack},
    {WIRE_CMSIS, 0, call_cmsis},
#if !defined(__hexagon__)
    {WIRE_VECTOR, 16, call_vector_16},
#endif
#if defined(__x86_64__)
    {WIRE_VECTOR, 32, call_vector_32}, {WIRE_VECTOR, 64, call_vector_64},
#endif
#if defined(__aarch64__)
    {WIRE_VECTOR, 0, call_scalable},
#endif
};

const ulpb_backend *bare_function_table(const wire_function *function, const void *address,
                                        const char **reason) {
  static ulpb_kernel row = {.op = "", .types = "", .variant = ""}; // the harness knows these
  static const ulpb_backend table = {sizeof table, sizeof row, 1, &row, NULL};
  described = *function;
  target = (any_function *)address;
  for (size_t i = 0; i < sizeof ADAPTERS / sizeof ADAPTERS[0]; i++) {
    if (ADAPTERS[i].signature == function->signature &&
        ADAPTERS[i].vector_bytes == function->vector_bytes) {
      row.run = ADAPTERS[i].run;
      return &table;
    }
  }
  *reason = "its architecture has no vectors of that width";
  return NULL;
}
