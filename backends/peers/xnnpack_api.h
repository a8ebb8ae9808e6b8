// What the adapter uses of XNNPACK's operator API. XNNPACK has no releases, and ExecuTorch's wheel,
// which holds a current build, has no header for it. These declarations hold for this version,
// which scripts/peers reads from here.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EXECUTORCH_VERSION "1.5.1"

typedef struct pthreadpool pthreadpool;
pthreadpool *pthreadpool_create(size_t threads);
void pthreadpool_destroy(pthreadpool *pool);

enum { XNN_EXTRA_BYTES = 16 };
enum { XNN_FP32 = 1, XNN_FP16 = 2, XNN_INT32 = 11, XNN_BF16 = 14 };
enum {
  XNN_APPROXGELU = 1,
  XNN_CONVERT = 5,
  XNN_EXP = 8,
  XNN_GELU = 10,
  XNN_LOG = 13,
  XNN_RECIPROCAL_SQUARE_ROOT = 15,
  XNN_SIGMOID = 16,
  XNN_TANH = 20
};
enum { XNN_REDUCE_SUM = 0, XNN_REDUCE_MEAN = 2, XNN_REDUCE_MEAN_SQUARED = 3, XNN_REDUCE_MAX = 4 };
enum {
  XNN_ADD = 0,
  XNN_SUBTRACT = 1,
  XNN_MULTIPLY = 2,
  XNN_DIVIDE = 3,
  XNN_MAXIMUM = 4,
  XNN_MINIMUM = 5,
  XNN_SQUARED_DIFFERENCE = 7,
  XNN_PRELU = 8,
  XNN_POW = 11
};

typedef struct xnn_operator xnn_operator;
typedef int xnn_status; // 0 for success

xnn_status xnn_initialize(const void *allocator);
xnn_status xnn_run_operator(xnn_operator *op, pthreadpool *pool);
xnn_status xnn_delete_operator(xnn_operator *op);

typedef xnn_status xnn_reshape_softmax(xnn_operator *op, size_t length, size_t input_stride,
                                       size_t output_stride, size_t rows, pthreadpool *pool);
typedef xnn_status xnn_setup_unary(xnn_operator *op, const void *input, void *output);

xnn_status xnn_create_softmax_nc_f32(uint32_t flags, xnn_operator **op);
xnn_status xnn_create_softmax_nc_f16(uint32_t flags, xnn_operator **op);
xnn_status xnn_create_softmax_nc_qu8(float input_scale, uint8_t output_zero_point,
                                     float output_scale, uint32_t flags, xnn_operator **op);
xnn_reshape_softmax xnn_reshape_softmax_nc_f32, xnn_reshape_softmax_nc_f16,
    xnn_reshape_softmax_nc_qu8;
xnn_setup_unary xnn_setup_softmax_nc_f32, xnn_setup_softmax_nc_f16, xnn_setup_softmax_nc_qu8;

xnn_status xnn_create_unary_elementwise_nc(int kind, int input_type, int output_type,
                                           const void *params, const void *table,
                                           const void *input_quantization,
                                           const void *output_quantization, uint32_t flags,
                                           xnn_operator **op);
xnn_status xnn_reshape_unary_elementwise_nc(xnn_operator *op, size_t rows, size_t length,
                                            size_t input_stride, size_t output_stride,
                                            pthreadpool *pool);
xnn_setup_unary xnn_setup_unary_elementwise_nc;

xnn_status xnn_create_binary_elementwise_nd(int kind, int type, const void *a_quantization,
                                            const void *b_quantization,
                                            const void *output_quantization, uint32_t flags,
                                            xnn_operator **op);
xnn_status xnn_reshape_binary_elementwise_nd(xnn_operator *op, size_t a_rank, const size_t *a_shape,
                                             size_t b_rank, const size_t *b_shape,
                                             pthreadpool *pool);
xnn_status xnn_setup_binary_elementwise_nd(xnn_operator *op, const void *a, const void *b,
                                           void *output);

xnn_status xnn_create_reduce_nd(int kind, int type, const void *input_quantization,
                                const void *output_quantization, uint32_t flags, xnn_operator **op);
xnn_status xnn_reshape_reduce_nd(xnn_operator *op, size_t axis_count, const int64_t *axes,
                                 size_t rank, const size_t *shape, size_t *workspace_bytes,
                                 pthreadpool *pool);
xnn_status xnn_setup_reduce_nd(xnn_operator *op, void *workspace, const void *input, void *output);
