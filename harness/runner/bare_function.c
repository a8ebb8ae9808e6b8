#include "harness/runner/bare_function.h"

#include "harness/runner/cpu.h"
#include "harness/runner/library.h"
#include "harness/runner/serve.h"
#include "harness/sources/runtime/rows.h"

typedef void any_function(void);

typedef struct {
  const wire_function *described;
  any_function *address;
  void (*adapter)(const ulpb_call *call);
  uint32_t convention_checks; // WATCH_*
} callee;

static callee *callees;

// Of the one that is selected.
static const callee *selected;
static const wire_function *described;
static any_function *entry; // its address, or cpu_watch standing in for it
static bool is_watched;

static size_t count_of(const ulpb_call *call) {
  return ulpb_all_rows(call->inputs[0]) * ulpb_cols(call->inputs[0]);
}

// The inputs, and then the outputs.
static const ulpb_tensor *operand(const ulpb_call *call, size_t index) {
  return index < call->input_count ? call->inputs[index] : call->outputs[index - call->input_count];
}

// All six go in registers, so a function that takes fewer ignores the rest.
static void call_with(const uintptr_t *words) {
  ((void (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))entry)(
      words[0], words[1], words[2], words[3], words[4], words[5]);
}

// The inputs, the outputs, and then the count, or the rows and columns.
static void call_array(const ulpb_call *call) {
  uintptr_t words[WIRE_OPERANDS + 2] = {0};
  size_t next = 0;
  for (; next < call->input_count + call->output_count; next++) {
    words[next] = (uintptr_t)operand(call, next)->data;
  }
  words[next] =
      described->signature == WIRE_MATRIX ? ulpb_all_rows(call->inputs[0]) : count_of(call);
  words[next + 1] = described->signature == WIRE_MATRIX ? ulpb_cols(call->inputs[0]) : 0;
  if (count_of(call)) { // many functions take it for granted that there is something to do
    call_with(words);
  }
}

// The last input serves as the second argument, which a function of one ignores.
#define DEFINE_SCALAR(name, type)                                                                  \
  static void name(const ulpb_call *call) {                                                        \
    const type *a = call->inputs[0]->data;                                                         \
    const type *b = call->inputs[call->input_count - 1]->data;                                     \
    type (*const function)(type, type) = (type(*)(type, type))entry;                               \
    __typeof__(type) *y = call->outputs[0]->data;                                                  \
    for (size_t i = 0, count = count_of(call); i < count; i++) {                                   \
      y[i] = function(a[i], b[i]);                                                                 \
    }                                                                                              \
  }
DEFINE_SCALAR(call_floats, float)   // NOLINT(bugprone-macro-parentheses)
DEFINE_SCALAR(call_doubles, double) // NOLINT(bugprone-macro-parentheses)

static void call_scalar(const ulpb_call *call) {
  (call->inputs[0]->type == ULPB_F64 ? call_doubles : call_floats)(call);
}

// The bytes, the inputs, the outputs, and then `params`.
static void start_xnnpack_words(const ulpb_call *call, size_t elements, uintptr_t *words) {
  enum { UNMAPPED = 256 };
  const void *params = described->has_constants ? &described->constants : call->state;
  words[0] = elements * element_bytes(call->inputs[0]);
  words[1 + call->input_count + call->output_count] =
      described->hides_params ? UNMAPPED : (uintptr_t)params;
}

static void call_xnnpack(const ulpb_call *call) {
  uintptr_t words[WIRE_OPERANDS + 2] = {0};
  start_xnnpack_words(call, count_of(call), words);
  for (size_t i = 0; i < call->input_count + call->output_count; i++) {
    words[1 + i] = (uintptr_t)operand(call, i)->data;
  }
  if (words[0]) {
    call_with(words);
  }
}

static void store_least(const ulpb_tensor *tensor, uintptr_t address) {
  if (tensor->type == ULPB_F32) {
    *(float *)address = -__builtin_inff();
  } else if (element_bytes(tensor) == 2) {
    *(uint16_t *)address = tensor->type == ULPB_F16 ? 0xfc00 : 0xff80;
  } else {
    *(uint8_t *)address = tensor->type == ULPB_S8 ? 0x80 : 0;
  }
}

static void call_xnnpack_rows(const ulpb_call *call) {
  const size_t operands = call->input_count + call->output_count;
  const size_t swapped = described->signature == WIRE_XNNPACK_REVERSED;
  uintptr_t words[WIRE_OPERANDS + 2] = {0};
  uintptr_t steps[WIRE_OPERANDS] = {0};
  start_xnnpack_words(call, ulpb_cols(call->inputs[0]), words);
  ulpb_plane plane;
  for (int more = ulpb_first_plane(call, &plane); more; more = ulpb_next_plane(call, &plane)) {
    for (size_t i = 0; i < operands; i++) {
      const ulpb_tensor *tensor = operand(call, i < 2 ? i ^ swapped : i);
      const size_t bytes = element_bytes(tensor);
      words[1 + i] = (uintptr_t)tensor->data + (size_t)ulpb_plane_offset(tensor, &plane) * bytes;
      steps[i] = (size_t)ulpb_row_step(tensor) * bytes;
    }
    for (size_t row = 0; row < plane.rows; row++) {
      if (described->signature == WIRE_XNNPACK_MAX) {
        store_least(call->outputs[0], words[operands]);
      }
      call_with(words);
      for (size_t i = 0; i < operands; i++) {
        words[1 + i] += steps[i];
      }
    }
  }
}

// The harness sends the multiplier, the shift and diff_min after the two parameters. The function
// of s16 takes its tables in place of diff_min, and those of floats their output after the sizes.
static void call_cmsis(const ulpb_call *call) {
  typedef void softmax(const void *x, int32_t rows, int32_t columns, intptr_t multiplier,
                       int32_t shift, intptr_t diff_min, void *y);
  const int16_t *tables[] = {described->constants.tables[0], described->constants.tables[1]};
  void *y = call->outputs[0]->data;
  if (count_of(call)) {
    ((softmax *)entry)(
        call->inputs[0]->data, (int32_t)ulpb_all_rows(call->inputs[0]),
        (int32_t)ulpb_cols(call->inputs[0]),
        described->signature == WIRE_CMSIS_FLOAT ? (intptr_t)y : (int32_t)call->params[2],
        (int32_t)call->params[3],
        described->signature == WIRE_CMSIS_S16 ? (intptr_t)tables : (int32_t)call->params[4], y);
  }
}

static void call_directly(const ulpb_call *call) { ((void (*)(const ulpb_call *))entry)(call); }

#if !defined(__hexagon__)
// Whole vectors of operands, and the lanes of each that count.
typedef struct {
  const char *a, *b; // a function of one argument has no `b`
  char *y;
  size_t bytes;
  size_t lanes, lane_bytes;
} vectors;

// Whole vectors go straight through; the tail goes through a padded copy.
static void call_in_vectors(const ulpb_call *call, void (*loop)(vectors), size_t width) {
  const size_t lane_bytes = element_bytes(call->inputs[0]);
  const size_t tail = count_of(call) * lane_bytes % width;
  const vectors body = {.a = call->inputs[0]->data,
                        .b = call->input_count > 1 ? call->inputs[1]->data : NULL,
                        .y = call->outputs[0]->data,
                        .bytes = count_of(call) * lane_bytes - tail,
                        .lanes = width / lane_bytes,
                        .lane_bytes = lane_bytes};
  loop(body);
  if (tail) {
    char copies[3][width];
    __builtin_memset(copies, 0, sizeof copies);
    __builtin_memcpy(copies[0], body.a + body.bytes, tail);
    __builtin_memcpy(copies[1], (body.b ? body.b : body.a) + body.bytes, tail);
    loop((vectors){.a = copies[0],
                   .b = body.b ? copies[1] : NULL,
                   .y = copies[2],
                   .bytes = width,
                   .lanes = tail / lane_bytes,
                   .lane_bytes = lane_bytes});
    __builtin_memcpy(body.y + body.bytes, copies[2], tail);
  }
}

// A mask follows the operands, and a function without one ignores it. Its active lanes are all
// ones.
static const void *mask_of(vectors all) {
  static const int64_t EDGE[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
  return (const char *)&EDGE[8] - all.lanes * all.lane_bytes;
}

// AVX-512 takes it as an integer instead.
static unsigned mask_bits_of(vectors all) { return (1u << all.lanes) - 1; }

#define DEFINE_LOOP(width)                                                                         \
  static void loop_##width(vectors all) {                                                          \
    typedef float vector __attribute__((vector_size(width)));                                      \
    typedef vector in_memory __attribute__((aligned(1), may_alias));                               \
    vector (*const function)(vector, vector, vector, unsigned) =                                   \
        (vector(*)(vector, vector, vector, unsigned))entry;                                        \
    const vector mask = *(const in_memory *)mask_of(all);                                          \
    for (size_t at = 0; at < all.bytes; at += (width)) {                                           \
      const vector second = all.b ? (vector)(*(const in_memory *)(all.b + at)) : mask;             \
      *(in_memory *)(all.y + at) =                                                                 \
          function(*(const in_memory *)(all.a + at), second, mask, mask_bits_of(all));             \
    }                                                                                              \
  }
DEFINE_LOOP(8)
DEFINE_LOOP(16)

static void call_vector_8(const ulpb_call *call) { call_in_vectors(call, loop_8, 8); }
static void call_vector_16(const ulpb_call *call) { call_in_vectors(call, loop_16, 16); }
#endif

#if defined(__x86_64__)
// The same loop, in vectors_x64.S.
typedef void wide_loop(const char *a, const char *b, char *y, size_t bytes, any_function *function,
                       const void *mask, unsigned mask_bits);
__attribute__((visibility("hidden"))) wide_loop cpu_call_vectors_32, cpu_call_vectors_64;

static void loop_wide(vectors all) {
  (described->vector_bytes == 32 ? cpu_call_vectors_32 : cpu_call_vectors_64)(
      all.a, all.b, all.y, all.bytes, entry, mask_of(all), mask_bits_of(all));
}

static void call_wide(const ulpb_call *call) {
  call_in_vectors(call, loop_wide, described->vector_bytes);
}
#endif

#if defined(HAS_SCALABLE_VECTORS)
static size_t scalable_width(void) { return cpu_scalable_bytes() * described->registers; }

static void loop_scalable(vectors all) {
  for (size_t at = 0, width = scalable_width(); at < all.bytes; at += width) {
    cpu_call_scalable(all.a + at, (all.b ? all.b : all.a) + at, all.y + at, entry, all.lanes,
                      all.lane_bytes, described->registers);
  }
}

static void call_scalable(const ulpb_call *call) {
  call_in_vectors(call, loop_scalable, scalable_width());
}
#endif

static const struct {
  uint32_t signature, vector_bytes;
  void (*run)(const ulpb_call *call);
} ADAPTERS[] = {
    {WIRE_ARRAY, 0, call_array},
    {WIRE_MATRIX, 0, call_array},
    {WIRE_SCALAR, 0, call_scalar},
    {WIRE_XNNPACK, 0, call_xnnpack},
    {WIRE_XNNPACK_ROWS, 0, call_xnnpack_rows},
    {WIRE_XNNPACK_MAX, 0, call_xnnpack_rows},
    {WIRE_XNNPACK_REVERSED, 0, call_xnnpack_rows},
    {WIRE_CMSIS, 0, call_cmsis},
    {WIRE_CMSIS_S16, 0, call_cmsis},
    {WIRE_CMSIS_FLOAT, 0, call_cmsis},
    {WIRE_CALL, 0, call_directly},
#if !defined(__hexagon__)
    {WIRE_VECTOR, 8, call_vector_8},
    {WIRE_VECTOR, 16, call_vector_16},
#endif
#if defined(__x86_64__)
    {WIRE_VECTOR, 32, call_wide},
    {WIRE_VECTOR, 64, call_wide},
#endif
#if defined(HAS_SCALABLE_VECTORS)
    {WIRE_VECTOR, 0, call_scalable},
#endif
};

// On a long array the slow checks are made once, by the cpu_watch_call around this function. The
// direction flag and the x87 registers stay as a call leaves them, so they still show then. On a
// very long one, watching each call of a function of values would take longer than the calls.
static void run(const ulpb_call *call) {
  enum { MOST_SLOWLY_WATCHED = 256, LEAST_UNWATCHED = 1 << 15 };
  entry = selected->address;
  if (is_watched &&
      !(wire_passes_values(described->signature) && count_of(call) >= LEAST_UNWATCHED)) {
    entry = cpu_watch;
    cpu_watched = selected->address;
    cpu_watch_checks =
        selected->convention_checks | (count_of(call) <= MOST_SLOWLY_WATCHED ? WATCH_SLOW : 0);
  }
  selected->adapter(call);
}

static uint32_t checks_for(const wire_function *function, const void *address) {
  const bool is_marked = function->is_marked || library_marks_variant_convention(address);
  const uint32_t marked = is_marked && !function->ignores_mark ? WATCH_MARKED : 0;
  if (function->registers) {
    return marked | WATCH_SCALABLE;
  }
  // A function of pointers may be marked for another reason, such as SME's streaming mode.
  const bool by_value = wire_passes_values(function->signature);
  return marked | (function->vector_convention || (by_value && marked) ? WATCH_VECTOR : 0);
}

const ulpb_backend *bare_functions_begin(uint32_t count) {
  static ulpb_backend table = {.size = sizeof table, .kernel_size = sizeof(ulpb_kernel)};
  const size_t bytes = count * (sizeof(callee) + sizeof(ulpb_kernel));
  callees = (callee *)runner_map(wire_room_for(bytes), NULL);
  ulpb_kernel *rows = (ulpb_kernel *)(callees + count);
  for (uint32_t i = 0; i < count; i++) { // the harness knows the operation and the types
    rows[i] = (ulpb_kernel){.op = "", .types = "", .variant = "", .run = run};
  }
  table.kernel_count = count;
  table.kernels = rows;
  return &table;
}

const char *bare_function_set(uint32_t index, const wire_function *function, const void *address) {
  address = function->is_pointer ? *(const void *const *)address : address;
  for (size_t i = 0; i < sizeof ADAPTERS / sizeof ADAPTERS[0]; i++) {
    if (ADAPTERS[i].signature == function->signature &&
        ADAPTERS[i].vector_bytes == function->vector_bytes) {
      callees[index] = (callee){.described = function,
                                .address = (any_function *)address,
                                .adapter = ADAPTERS[i].run,
                                .convention_checks = checks_for(function, address)};
      return NULL;
    }
  }
  return "its architecture has no vectors of that width";
}

void bare_function_select(uint32_t index, bool watched) {
  if (callees) {
    selected = &callees[index];
    described = selected->described;
    is_watched = watched;
  }
}
