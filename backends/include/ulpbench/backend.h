// The interface between ulpbench and a backend: a shared object that exports `ulpbench_backend`.
//
// Structs carry their size and grow only at the end, past any padding. A field that a backend's
// structs lack reads as zero. Fields avoid enums and plain char, whose width and sign differ
// between targets.
#ifndef ULPBENCH_BACKEND_H
#define ULPBENCH_BACKEND_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ULPB_MAX_RANK 6

// Element types.
#define ULPB_F64 1u
#define ULPB_F32 2u
#define ULPB_F16 3u
#define ULPB_BF16 4u
#define ULPB_S32 5u
#define ULPB_S16 6u
#define ULPB_S8 7u
#define ULPB_U8 8u

// A view of elements. Rank 0 is one element. A tensor with an extent of 0 must not be touched.
typedef struct ulpb_tensor {
  uint32_t size; // sizeof(ulpb_tensor)
  uint32_t type;
  uint32_t rank;
  void *data; // the element whose indices are all 0
  size_t shape[ULPB_MAX_RANK];
  ptrdiff_t stride[ULPB_MAX_RANK]; // in elements; may be negative, and 0 in an input

  // If 8 or 16, dimension 1 is blocked: index c lies c / block * stride[1] + c % block elements on.
  // In an output, the kernel sets the rest of the last block to 0.
  size_t block;
} ulpb_tensor;

typedef void ulpb_task(void *context, size_t index);

#define ULPB_STATE_BYTES 16384

// One call, of any operation. It and all that it points to are valid only during the call.
typedef struct ulpb_call {
  uint32_t size; // sizeof(ulpb_call)
  uint32_t axis; // below the rank, or 0 at rank 0; elementwise operations ignore it
  uint32_t input_count;
  uint32_t output_count;
  uint32_t param_count;
  uint32_t threads; // how many tasks `parallel_for` may run at once

  // In the order that the operation lists them. An input that is broadcast has the output's
  // shape, and strides of 0.
  const ulpb_tensor *const *inputs;
  const ulpb_tensor *const *outputs;
  const double *params;

  void *state;   // ULPB_STATE_BYTES that `prepare` fills and `run` reads; aligned to 128
  void *scratch; // what `prepare` asked for, of unspecified contents; aligned to 128; NULL if none

  // Calls task(context, i) for each i below count, and returns when all have finished.
  void (*parallel_for)(const struct ulpb_call *call, ulpb_task *task, void *context, size_t count);
} ulpb_call;

// softmax and log_softmax have no parameters, or these three and then three for each post-op: its
// kind, alpha and beta. Each post-op with a second tensor takes the next input, which is f32.
#define ULPB_SRC_SCALE 0
#define ULPB_DST_SCALE 1
#define ULPB_ZERO_MASKED_ROWS 2 // 1 if a row of only -inf gives zeros
#define ULPB_FIRST_POST_OP 3

#define ULPB_POST_RELU 1   // v > 0 ? v : alpha * v
#define ULPB_POST_LINEAR 2 // alpha * v + beta
#define ULPB_POST_CLIP 3   // to [alpha, beta]
#define ULPB_POST_EXP 4
#define ULPB_POST_LOG 5
#define ULPB_POST_SUM 6 // v + alpha * the output's earlier contents
#define ULPB_POST_PRELU                                                                            \
  7 // v > 0 ? v : second * v; this kind and those after it have a second tensor
#define ULPB_POST_ADD 8
#define ULPB_POST_SUB 9
#define ULPB_POST_MUL 10
#define ULPB_POST_DIV 11
#define ULPB_POST_MAX 12
#define ULPB_POST_MIN 13

// quantized_softmax always has these two.
#define ULPB_INPUT_SCALE 0
#define ULPB_BETA 1

// attention_softmax always has these three.
#define ULPB_ATTENTION_SCALE 0
#define ULPB_SOFTCAP 1 // 0 for none
#define ULPB_CAUSAL 2  // 0 or 1

// rms_norm and layer_norm always have this one.
#define ULPB_EPSILON 0

// Claim flags.
#define ULPB_IN_PLACE 0x1u           // the first output may be an input of its shape and width
#define ULPB_STRIDED 0x2u            // any strides and axis; otherwise dense, along the last axis
#define ULPB_FLUSHES_SUBNORMALS 0x4u // a subnormal result may become 0
#define ULPB_BOUNDED_DOMAIN 0x8u     // only inputs in [input_min, input_max] count; NaN does not
#define ULPB_ROUNDS_DIFFERENCE 0x10u // the effect of rounding x - max comes on top of max_ulp
#define ULPB_OPTIONAL_PARAMS 0x20u   // takes parameters that an operation can do without
#define ULPB_BLOCKED 0x40u           // takes blocked layouts
#define ULPB_SAME_BITS 0x80u         // is meant to give the same bits as other variants
#define ULPB_FLUSHES_INPUTS 0x100u   // a subnormal input may be taken as 0
#define ULPB_NO_NAN 0x200u           // promises nothing where an input is NaN

// For max_ulp: the flags hold, but the error is held to the textbook budget.
#define ULPB_NO_BOUND (-1.0)

// What a kernel promises, and is held to.
typedef struct ulpb_claim {
  uint32_t size; // sizeof(ulpb_claim)
  uint32_t flags;
  double max_ulp; // in LSB for integer outputs
  double input_min;
  double input_max;
  uint32_t alignment;  // of each tensor's data, in bytes: a power of two, or 0 for an element's
  uint32_t overread;   // bytes that it may read past the end of an input
  uint32_t sum_depth;  // of a returned sum: the most rounded additions that one term goes through
  double max_absolute; // an error up to this size passes, whatever it is in ULP
  uint32_t output_overread; // bytes that it may read, but not write, past the end of an output
} ulpb_claim;

// One row of the table. All that it points to lives as long as the shared object.
typedef struct ulpb_kernel {
  const char *op;       // "softmax"
  const char *types;    // "f32", or "s8:s16" for input:output
  const char *variant;  // "default", or a name for what differs
  const char *features; // CPU features that it needs, as in "avx2 fma"; may be NULL
  const ulpb_claim *claim;
  void (*run)(const ulpb_call *call);

  // Optional and untimed; sees shapes and parameters, but no data and no scratch. Returns NULL, or
  // the reason for refusing the problem. *scratch_bytes starts as 0.
  const char *(*prepare)(const ulpb_call *call, size_t *scratch_bytes);
} ulpb_kernel;

typedef struct ulpb_backend {
  uint32_t size;        // sizeof(ulpb_backend)
  uint32_t kernel_size; // sizeof(ulpb_kernel)
  uint32_t kernel_count;
  const ulpb_kernel *kernels;
  const char *compiler; // may be NULL
} ulpb_backend;

__attribute__((visibility("default"))) extern const ulpb_backend ulpbench_backend;

// Defines the exported table from an array of rows.
#define ULPB_EXPORT(rows)                                                                          \
  const ulpb_backend ulpbench_backend = {sizeof(ulpb_backend), sizeof(ulpb_kernel),                \
                                         sizeof(rows) / sizeof(ulpb_kernel), rows, __VERSION__}

#ifdef __cplusplus
}
#endif

#endif
