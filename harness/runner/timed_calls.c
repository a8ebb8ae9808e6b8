#include "harness/runner/timed_calls.h"

#include "harness/runner/platform.h"
#include "harness/runner/serve.h"

enum {
  // Elements from one swap to the next. Swaps that are far apart make few cache lines dirty, and
  // take few from another thread.
  NEAR = 256,
  FAR = 4096,
  MOST_CACHED_ELEMENTS = 1 << 18,
  MOST_LAP_CALLS = 256,
  MOST_COPIED_BYTES = 512,
  COPIES = 8
};

typedef struct {
  ulpb_tensor *tensor;
  size_t copied_bytes; // all that it spans, if it is small enough to be copied; else 0
  uint32_t axis;
  size_t width; // of an element
  size_t length, spacing;
  size_t lines[ULPB_MAX_RANK]; // along each dimension
  bool passes_over_lines;      // that are shorter than the spacing
} varied_input;

static varied_input varied_input_of(const ulpb_call *call, uint32_t axis) {
  ulpb_tensor *tensor = (ulpb_tensor *)call->inputs[0];
  varied_input input = {.tensor = tensor, .axis = axis, .width = element_bytes(tensor)};
  input.length = tensor->rank && tensor->stride[axis] ? tensor->shape[axis] : 1;
  size_t elements = input.length;
  size_t span = 1;
  bool runs_forward = !tensor->block;
  for (uint32_t d = 0; d < tensor->rank; d++) {
    input.lines[d] = d == axis || !tensor->stride[d] ? 1 : tensor->shape[d];
    elements *= input.lines[d];
    span += (tensor->shape[d] - 1) * (size_t)tensor->stride[d];
    runs_forward &= tensor->stride[d] >= 0;
  }
  input.copied_bytes =
      runs_forward && span * input.width <= MOST_COPIED_BYTES ? span * input.width : 0;
  input.passes_over_lines = call->threads > 1;
  input.spacing = call->threads > 1 || elements > MOST_CACHED_ELEMENTS ? FAR : NEAR;
  return input;
}

// In bytes. Hexagon has no instruction that divides.
static ptrdiff_t offset_along(const varied_input *input, uint32_t dimension, size_t index) {
  const size_t block = dimension == 1 ? input->tensor->block : 0;
  const ptrdiff_t stride = input->tensor->stride[dimension];
  return (ptrdiff_t)input->width * (block ? (ptrdiff_t)(index >> __builtin_ctzl(block)) * stride +
                                                (ptrdiff_t)(index & (block - 1))
                                          : (ptrdiff_t)index * stride);
}

static uint8_t *line_at(const varied_input *input, const size_t index[]) {
  uint8_t *start = input->tensor->data;
  for (uint32_t d = 0; d < input->tensor->rank; d++) {
    start += offset_along(input, d, index[d]);
  }
  return start;
}

// False after the last.
static bool next_line(const varied_input *input, size_t index[]) {
  for (uint32_t d = input->tensor->rank; d-- > 0;) {
    if (++index[d] < input->lines[d]) {
      return true;
    }
    index[d] = 0;
  }
  return false;
}

static inline void swap_bytes(uint8_t *a, uint8_t *b, size_t width) {
  uint8_t first[8];
  uint8_t second[8];
  __builtin_memcpy(first, a, width);
  __builtin_memcpy(second, b, width);
  __builtin_memcpy(a, second, width);
  __builtin_memcpy(b, first, width);
}

// A constant width makes each copy one instruction.
__attribute__((always_inline)) static inline void swap(uint8_t *a, uint8_t *b, size_t width) {
  if (width == 4) {
    swap_bytes(a, b, 4);
  } else if (width == 2) {
    swap_bytes(a, b, 2);
  } else if (width == 1) {
    swap_bytes(a, b, 1);
  } else {
    swap_bytes(a, b, 8);
  }
}

// Swaps one pair in each stretch of each line. The pairs are disjoint, so doing it again undoes it.
static void swap_throughout(const varied_input *input, uint64_t variation) {
  uint64_t random = variation * 0x9e3779b97f4a7c15u; // 2^64 over the golden ratio
  size_t index[ULPB_MAX_RANK] = {0};
  size_t unchanged = input->spacing;
  for (bool more = true; more; more = next_line(input, index)) {
    unchanged += input->length;
    if (input->passes_over_lines && unchanged < input->spacing) {
      continue;
    }
    unchanged = 0;
    uint8_t *start = line_at(input, index);
    for (size_t from = 0; from + 1 < input->length; from += input->spacing) {
      const size_t stretch =
          input->length - from < input->spacing ? input->length - from : input->spacing;
      const size_t at = from + (size_t)((random >> 32) * (stretch - 1) >> 32);
      swap(start + offset_along(input, input->axis, at),
           start + offset_along(input, input->axis, at + 1), input->width);
      random = random * 6364136223846793005u + 1442695040888963407u; // Knuth's MMIX generator
    }
  }
}

static bool have_same_bytes(const uint8_t *a, const uint8_t *b, size_t bytes) {
  while (bytes && a[bytes - 1] == b[bytes - 1]) {
    bytes--;
  }
  return !bytes;
}

// A path back along the last line, which one element takes a step per call. It starts at the last
// neighbours that differ, which a kernel reads long after the swap has been stored.
static void lay_path(const varied_input *input, uint8_t *path[], size_t steps) {
  size_t last[ULPB_MAX_RANK] = {0};
  for (uint32_t d = 0; d < input->tensor->rank; d++) {
    last[d] = input->lines[d] - 1;
  }
  uint8_t *start = line_at(input, last);
  size_t top = input->length - 1;
  while (top > 1 &&
         have_same_bytes(start + offset_along(input, input->axis, top),
                         start + offset_along(input, input->axis, top - 1), input->width)) {
    top--;
  }
  for (size_t step = 0, at = top; step < steps; step++, at = at ? at - 1 : top) {
    path[step] = start + offset_along(input, input->axis, at);
  }
}

// A kernel would load a small input before a swap had been stored, and stall. So it gets copies in
// turn, each changed in its own way, and the input itself last.
static void lay_copies(const varied_input *input, uint8_t *path[], size_t calls,
                       uint64_t variation) {
  enum { STRIDE = 2 * MOST_COPIED_BYTES, OVERREAD = 4096 };
  static _Alignas(STRIDE) uint8_t copies[COPIES * STRIDE + OVERREAD];
  uint8_t *original = input->tensor->data;
  uint8_t *first = copies + (uintptr_t)original % MOST_COPIED_BYTES;
  for (size_t i = 0; i < COPIES && i + 1 < calls; i++) {
    input->tensor->data = __builtin_memcpy(first + i * STRIDE, original, input->copied_bytes);
    swap_throughout(input, variation + i + 1);
  }
  for (size_t i = 0; i < calls; i++) {
    path[i] = i + 1 < calls ? first + i % COPIES * STRIDE : original;
  }
}

// `path` has an entry for each call.
static int64_t time_lap(kernel_function *run, const ulpb_call *call, const varied_input *input,
                        uint8_t *const path[], size_t calls) {
  const size_t width = input->width;
  ulpb_tensor *copied = input->copied_bytes ? input->tensor : NULL;
  const uint64_t before = platform_nanoseconds();
  const uint64_t start = platform_nanoseconds();
  for (size_t i = 0; copied && i < calls; i++) {
    copied->data = path[i];
    run(call);
  }
  for (size_t i = 0; !copied && i < calls; i++) {
    if (i) {
      swap(path[i - 1], path[i], width);
    }
    run(call);
  }
  const uint64_t end = platform_nanoseconds();
  const uint64_t after = platform_nanoseconds();
  // Less one reading of the clock: the lesser of two, in case one was interrupted.
  return (int64_t)(end - start) -
         (int64_t)(start - before < after - end ? start - before : after - end);
}

static const uint8_t MARK[] = {0xfe, 0xfe, 0xfe, 0xfe, 0xfe, 0xfe, 0xfe, 0xfe};

// The harness finds its address in QEMU's log, on each side of the counted calls.
__attribute__((noinline)) static void count_boundary(void) { __asm__ volatile("" : : : "memory"); }

void time_calls(kernel_function *run, const ulpb_call *call, const wire_request *request,
                wire_reply *reply) {
  static uint8_t *path[MOST_LAP_CALLS];
  const size_t lap = request->lap_calls < MOST_LAP_CALLS ? request->lap_calls : MOST_LAP_CALLS;
  const varied_input input = varied_input_of(call, request->varied_axis);
  uint8_t *marked = request->marks_output ? call->outputs[0]->data : NULL;
  const size_t mark_bytes = marked ? element_bytes(call->outputs[0]) : 0;
  if (!lap) {
    if (request->variation) {
      swap_throughout(&input, request->variation);
    }
    count_boundary();
    for (uint64_t done = 0; done < request->repeat; done++) {
      run(call);
    }
    count_boundary();
    reply->value = (uintptr_t)count_boundary;
    return;
  }
  lay_path(&input, path, lap);
  int64_t total = 0;
  for (uint64_t done = 0; done < request->repeat;) {
    const size_t calls = request->repeat - done < lap ? (size_t)(request->repeat - done) : lap;
    const uint64_t variation = request->variation + done;
    swap_throughout(&input, variation);
    for (size_t i = 0; i < mark_bytes; i++) {
      marked[i] = MARK[i];
    }
    if (input.copied_bytes) {
      lay_copies(&input, path, calls, variation);
    }
    total += time_lap(run, call, &input, path, calls);
    reply->unwritten |= marked && have_same_bytes(marked, MARK, mark_bytes);
    done += calls;
    if (done < request->repeat || !request->slots[0].fetch) {
      for (size_t i = calls - 1; i > 0 && !input.copied_bytes; i--) {
        swap(path[i - 1], path[i], input.width);
      }
      swap_throughout(&input, variation);
    }
  }
  reply->value = total > 0 ? (uint64_t)total : 0;
}
