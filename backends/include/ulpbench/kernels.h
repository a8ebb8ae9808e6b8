// ulpbench's kernels as a library. The widest instruction set of this CPU is chosen at the first
// call.
//
// Any function may be called from any thread, at any time. The floating-point mode must be the
// default: rounding to nearest, and subnormal numbers kept. A call may use 128 KiB of stack.
// See ulpbench-kernels(3).
#ifndef ULPBENCH_KERNELS_H
#define ULPBENCH_KERNELS_H

#include <ulpbench/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// After an error, no output has been touched.
typedef enum ulpb_status {
  ULPB_OK = 0,
  ULPB_ERROR_POINTER, // NULL, or not aligned to its element
  ULPB_ERROR_OVERLAP, // an output overlaps another operand, and is not in place
  ULPB_ERROR_SIZE,    // more bytes than a ptrdiff_t can count
  ULPB_ERROR_KERNEL,  // no kernel has this operation, these types and this variant
  ULPB_ERROR_SHAPE,   // the operands or the axis do not suit the operation
  ULPB_ERROR_LAYOUT,  // the kernel does not take these strides or blocks
  ULPB_ERROR_PARAMS,  // the kernel does not take these parameters, or a row of this length
  ULPB_ERROR_THREADS, // more than 1024, or several with no parallel_for
  ULPB_ERROR_VERSION, // a `size` field is not that of its struct
  ULPB_ERROR_MEMORY,  // out of memory
} ulpb_status;

const char *ulpb_status_text(ulpb_status status);

// "scalar", "avx2", "avx512", "neon", "sve" or "rvv": the backend whose kernels run here.
const char *ulpb_instruction_set(void);

// Plain calls take dense arrays, and run on the calling thread. An output may be an input of its
// own size. With no elements they succeed, and the pointers may be NULL.

// Along each of `rows` rows of `cols` elements.
ulpb_status ulpb_softmax_f32(const float *x, float *y, size_t rows, size_t cols);
ulpb_status ulpb_log_softmax_f32(const float *x, float *y, size_t rows, size_t cols);
ulpb_status ulpb_softmax_backward_f32(const float *y, const float *dy, float *dx, size_t rows,
                                      size_t cols);
ulpb_status ulpb_log_softmax_backward_f32(const float *y, const float *dy, float *dx, size_t rows,
                                          size_t cols);

// Within 16 ULP and not 6, and quicker on rows of more than 256. A plan's variant is "fast".
ulpb_status ulpb_softmax_fast_f32(const float *x, float *y, size_t rows, size_t cols);
ulpb_status ulpb_log_softmax_fast_f32(const float *x, float *y, size_t rows, size_t cols);

// For each of `heads` matrices of `queries` rows and `keys` columns, the softmax of scale * x +
// mask.
//   mask     NULL, or one such matrix, which all heads share
//   sink     NULL, or a value per head, whose exponential joins the sum of each row
//   softcap  0, or the cap in softcap * tanh(scale * x / softcap), which comes before the mask
//   causal   0, or 1 if row i keeps only the columns up to i + keys - queries
ulpb_status ulpb_attention_softmax_f32(const float *x, const float *mask, const float *sink,
                                       float *y, size_t heads, size_t queries, size_t keys,
                                       float scale, float softcap, int causal);

// y has a value per row, and a row cannot be empty.
ulpb_status ulpb_logsumexp_f32(const float *x, float *y, size_t rows, size_t cols);

// `gamma` and `beta` have `cols` elements.
ulpb_status ulpb_rms_norm_f32(const float *x, const float *gamma, float *y, size_t rows,
                              size_t cols, float epsilon);
ulpb_status ulpb_layer_norm_f32(const float *x, const float *gamma, const float *beta, float *y,
                                size_t rows, size_t cols, float epsilon);

// `max` and `sum` have a value per row, and a row cannot be empty. y = exp(x - max).
ulpb_status ulpb_rmax_f32(const float *x, float *max, size_t rows, size_t cols);
ulpb_status ulpb_raddstoreexpminusmax_f32(const float *x, const float *max, float *y, float *sum,
                                          size_t rows, size_t cols);

// TensorFlow Lite's softmax of scale * x. These fill their tables at each call; a plan does so
// once.
ulpb_status ulpb_quantized_softmax_s8(const int8_t *x, int8_t *y, size_t rows, size_t cols,
                                      double scale);
ulpb_status ulpb_quantized_softmax_u8(const uint8_t *x, uint8_t *y, size_t rows, size_t cols,
                                      double scale);

ulpb_status ulpb_exp_f32(const float *x, float *y, size_t n);
ulpb_status ulpb_log_f32(const float *x, float *y, size_t n);
ulpb_status ulpb_tanh_f32(const float *x, float *y, size_t n);
ulpb_status ulpb_sigmoid_f32(const float *x, float *y, size_t n);
ulpb_status ulpb_silu_f32(const float *x, float *y, size_t n);
ulpb_status ulpb_gelu_f32(const float *x, float *y, size_t n);
ulpb_status ulpb_gelu_tanh_f32(const float *x, float *y, size_t n);

ulpb_status ulpb_add_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_sub_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_mul_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_div_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_pow_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_max_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_min_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_squared_diff_f32(const float *a, const float *b, float *y, size_t n);
ulpb_status ulpb_prelu_f32(const float *a, const float *b, float *y, size_t n);

// 255 where true, and 0 where false.
ulpb_status ulpb_equal_f32(const float *a, const float *b, uint8_t *y, size_t n);
ulpb_status ulpb_not_equal_f32(const float *a, const float *b, uint8_t *y, size_t n);
ulpb_status ulpb_greater_f32(const float *a, const float *b, uint8_t *y, size_t n);
ulpb_status ulpb_greater_equal_f32(const float *a, const float *b, uint8_t *y, size_t n);
ulpb_status ulpb_less_f32(const float *a, const float *b, uint8_t *y, size_t n);
ulpb_status ulpb_less_equal_f32(const float *a, const float *b, uint8_t *y, size_t n);

// Other types, layouts, parameters and threads go through a plan.

// A view in row-major order, with no data. Change its strides for another layout.
ulpb_tensor ulpb_dense_tensor(uint32_t type, uint32_t rank, const size_t shape[]);

// Fields that are left 0 or NULL are not used.
typedef struct ulpb_problem {
  uint32_t size;       // sizeof(ulpb_problem)
  int32_t axis;        // as in NumPy, so -1 is the last; elementwise operations ignore it
  const char *op;      // "softmax"
  const char *variant; // "default" if NULL

  // In the operation's order. Their `data` is ignored. The inputs of an elementwise operation, and
  // the second tensors of post-ops, broadcast to the output as in NumPy.
  const ulpb_tensor *inputs[8];
  const ulpb_tensor *outputs[4];

  const double *params; // as backend.h lists them
  uint32_t param_count;

  // The library starts no threads. `parallel_for` calls task(context, i) for each i below count, on
  // up to `threads` threads, and returns when all have finished.
  uint32_t threads;
  void (*parallel_for)(void *pool, ulpb_task *task, void *context, size_t count);
  void *pool;
} ulpb_problem;

typedef struct ulpb_plan ulpb_plan;

// Checks the problem and copies what it needs. *plan is NULL after an error.
ulpb_status ulpb_plan_create(const ulpb_problem *problem, ulpb_plan **plan);

// Takes the data of each tensor: its element whose indices are all 0. Several threads may run one
// plan at once.
ulpb_status ulpb_plan_run(ulpb_plan *plan, const void *const inputs[], void *const outputs[]);

// No run may be under way. NULL does nothing.
void ulpb_plan_free(ulpb_plan *plan);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
