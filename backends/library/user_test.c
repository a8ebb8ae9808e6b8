// Uses the library as an application would. scripts/install_test.py builds it against an install,
// together with a backend whose kernels it must match.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ulpbench/kernels.h>

enum { ROWS = 40, COLS = 500, N = ROWS * COLS, HUGE_ROWS = 8400 };

static float x[N], b[N], y[N], wanted[N];

#define EXPECT(condition) expect(condition, __LINE__)

static void expect(int holds, int line) {
  if (!holds) {
    fprintf(stderr, "user_test.c:%d failed\n", line);
    exit(1);
  }
}

static int is_same(const void *got, const void *expected, size_t bytes) {
  return memcmp(got, expected, bytes) == 0;
}

static ulpb_tensor matrix(uint32_t type, size_t rows, size_t cols) {
  return ulpb_dense_tensor(type, 2, (size_t[]){rows, cols});
}

// The linked backend's default kernel, on dense matrices.
static void by_backend(const char *op, const char *types, const ulpb_tensor *const operands[],
                       uint32_t inputs, uint32_t outputs) {
  static _Alignas(128) char state[ULPB_STATE_BYTES], scratch[1 << 16];
  const ulpb_kernel *kernel = ulpbench_backend.kernels;
  while (strcmp(kernel->op, op) != 0 || strcmp(kernel->types, types) != 0 ||
         strcmp(kernel->variant, "default") != 0) {
    kernel++;
  }
  ulpb_call call = {.size = sizeof call,
                    .axis = 1,
                    .input_count = inputs,
                    .output_count = outputs,
                    .threads = 1,
                    .inputs = operands,
                    .outputs = operands + inputs,
                    .params = (double[]){0.1, 1},
                    .param_count = op[0] == 'q' ? 2 : 0,
                    .state = state};
  size_t bytes = 0;
  EXPECT(!kernel->prepare || (!kernel->prepare(&call, &bytes) && bytes <= sizeof scratch));
  call.scratch = bytes ? scratch : NULL;
  kernel->run(&call);
}

static ulpb_tensor holding(ulpb_tensor tensor, const void *data) {
  tensor.data = (void *)data;
  return tensor;
}

#define VIEW(type, data, rows, cols)                                                               \
  (ulpb_tensor[]) { holding(matrix(type, rows, cols), data) }
#define FULL(data) VIEW(ULPB_F32, data, ROWS, COLS)
#define OPERANDS(...)                                                                              \
  (const ulpb_tensor *[]) { __VA_ARGS__ }

static void softmax_matches(const float *from, float *got, float *expected, size_t rows,
                            size_t cols) {
  const ulpb_tensor *const *operands =
      OPERANDS(VIEW(ULPB_F32, from, rows, cols), VIEW(ULPB_F32, expected, rows, cols));
  by_backend("softmax", "f32", operands, 1, 1);
  EXPECT(ulpb_softmax_f32(from, got, rows, cols) == ULPB_OK &&
         is_same(got, expected, rows * cols * sizeof *got));
  by_backend("log_softmax", "f32", operands, 1, 1);
  EXPECT(ulpb_log_softmax_f32(from, got, rows, cols) == ULPB_OK &&
         is_same(got, expected, rows * cols * sizeof *got));
}

static void softmax_matches_the_backend(void) {
  const size_t lengths[] = {1, 3, 10, 49, 257, 4096, 5000};
  for (size_t i = 0; i < sizeof lengths / sizeof lengths[0]; i++) {
    softmax_matches(x, y, wanted, 1, lengths[i]);
    softmax_matches(x, y, wanted, N / lengths[i], lengths[i]);
  }
  softmax_matches((float[]){1e8f, 1e8f, 0}, y, wanted, 1, 3); // a guess that fails
}

static void streamed_softmax_matches_the_backend(void) {
  const size_t count = HUGE_ROWS * COLS;
  float *huge = malloc(3 * count * sizeof *huge);
  for (size_t i = 0; i < count; i++) {
    huge[i] = x[i % N];
  }
  softmax_matches(huge, huge + count, huge + 2 * count, HUGE_ROWS, COLS);
  free(huge);
}

#define MATCHES(op, types, inputs, output_type, ...)                                               \
  by_backend(#op, types,                                                                           \
             inputs == 1 ? OPERANDS(FULL(x), FULL(wanted))                                         \
                         : OPERANDS(FULL(x), FULL(b), VIEW(output_type, wanted, ROWS, COLS)),      \
             inputs, 1);                                                                           \
  EXPECT(ulpb_##op##_f32(__VA_ARGS__) == ULPB_OK &&                                                \
         is_same(y, wanted, (output_type) == ULPB_U8 ? N : sizeof y))
#define UNARY(op) MATCHES(op, "f32", 1, ULPB_F32, x, y, N)
#define ARITHMETIC(op) MATCHES(op, "f32", 2, ULPB_F32, x, b, y, N)
#define COMPARISON(op) MATCHES(op, "f32:u8", 2, ULPB_U8, x, b, (uint8_t *)y, N)

static void other_plain_calls_match_the_backend(void) {
  UNARY(exp);
  UNARY(log);
  UNARY(tanh);
  UNARY(sigmoid);
  UNARY(silu);
  UNARY(gelu);
  UNARY(gelu_tanh);
  MATCHES(softmax_backward, "f32", 2, ULPB_F32, x, b, y, ROWS, COLS);
  MATCHES(log_softmax_backward, "f32", 2, ULPB_F32, x, b, y, ROWS, COLS);
  ARITHMETIC(add);
  ARITHMETIC(sub);
  ARITHMETIC(mul);
  ARITHMETIC(div);
  ARITHMETIC(pow);
  ARITHMETIC(max);
  ARITHMETIC(min);
  ARITHMETIC(squared_diff);
  ARITHMETIC(prelu);
  COMPARISON(equal);
  COMPARISON(not_equal);
  COMPARISON(greater);
  COMPARISON(greater_equal);
  COMPARISON(less);
  COMPARISON(less_equal);

  float max[2][ROWS], sum[2][ROWS];
  by_backend("rmax", "f32", OPERANDS(FULL(x), VIEW(ULPB_F32, max[0], ROWS, 1)), 1, 1);
  EXPECT(ulpb_rmax_f32(x, max[1], ROWS, COLS) == ULPB_OK && is_same(max[0], max[1], sizeof max[0]));
  by_backend("raddstoreexpminusmax", "f32",
             OPERANDS(FULL(x), VIEW(ULPB_F32, max[0], ROWS, 1), FULL(wanted),
                      VIEW(ULPB_F32, sum[0], ROWS, 1)),
             2, 2);
  EXPECT(ulpb_raddstoreexpminusmax_f32(x, max[0], y, sum[1], ROWS, COLS) == ULPB_OK &&
         is_same(y, wanted, sizeof y) && is_same(sum[0], sum[1], sizeof sum[0]));

  by_backend("quantized_softmax", "s8",
             OPERANDS(VIEW(ULPB_S8, x, ROWS, COLS), VIEW(ULPB_S8, wanted, ROWS, COLS)), 1, 1);
  EXPECT(ulpb_quantized_softmax_s8((int8_t *)x, (int8_t *)y, ROWS, COLS, 0.1) == ULPB_OK &&
         is_same(y, wanted, N));
  by_backend("quantized_softmax", "u8",
             OPERANDS(VIEW(ULPB_U8, x, ROWS, COLS), VIEW(ULPB_U8, wanted, ROWS, COLS)), 1, 1);
  EXPECT(ulpb_quantized_softmax_u8((uint8_t *)x, (uint8_t *)y, ROWS, COLS, 0.1) == ULPB_OK &&
         is_same(y, wanted, N));
}

static void plain_calls_refuse_wrong_arguments(void) {
  memcpy(y, x, sizeof y);
  EXPECT(ulpb_softmax_f32(NULL, y, 1, 3) == ULPB_ERROR_POINTER);
  EXPECT(ulpb_softmax_f32(x, NULL, 1, 3) == ULPB_ERROR_POINTER);
  EXPECT(ulpb_exp_f32(x, (float *)((char *)y + 1), 3) == ULPB_ERROR_POINTER);
  EXPECT(ulpb_softmax_f32(y, y + 2, 1, 3) == ULPB_ERROR_OVERLAP);
  EXPECT(ulpb_add_f32(x, y + 2, y, 3) == ULPB_ERROR_OVERLAP);
  EXPECT(ulpb_less_f32(y, x, (uint8_t *)y, 3) == ULPB_ERROR_OVERLAP);
  EXPECT(ulpb_raddstoreexpminusmax_f32(x, b, y, y + 1, 1, 3) == ULPB_ERROR_OVERLAP);
  EXPECT(ulpb_softmax_f32(x, y, SIZE_MAX / 2 + 1, 2) == ULPB_ERROR_SIZE);
  EXPECT(ulpb_exp_f32(x, y, SIZE_MAX) == ULPB_ERROR_SIZE);
  EXPECT(ulpb_rmax_f32(x, y, 2, 0) == ULPB_ERROR_SHAPE);
  EXPECT(ulpb_quantized_softmax_s8((int8_t *)x, (int8_t *)y, 1, 3, NAN) == ULPB_ERROR_PARAMS);
  EXPECT(ulpb_quantized_softmax_s8((int8_t *)x, (int8_t *)y, 1, 3, 1e-9) == ULPB_ERROR_PARAMS);
  EXPECT(ulpb_softmax_f32(NULL, NULL, 0, 3) == ULPB_OK && ulpb_exp_f32(NULL, NULL, 0) == ULPB_OK);
  EXPECT(is_same(x, y, sizeof y));
  EXPECT(ulpb_softmax_f32(y, y + 3, 1, 3) == ULPB_OK && ulpb_softmax_f32(y, y, 1, 3) == ULPB_OK &&
         is_same(y, y + 3, 3 * sizeof *y));
  EXPECT(strstr(ulpb_status_text(ULPB_ERROR_OVERLAP), "overlap") &&
         ulpb_status_text((ulpb_status)99));
}

// Any third input is the second again.
static ulpb_status run_once(ulpb_problem problem, const void *first, const void *second,
                            void *output) {
  ulpb_plan *plan = NULL;
  ulpb_status status = ulpb_plan_create(&problem, &plan);
  EXPECT((status == ULPB_OK) == (plan != NULL));
  status = plan ? ulpb_plan_run(plan, (const void *[]){first, second, second}, &output) : status;
  ulpb_plan_free(plan);
  return status;
}

#define PROBLEM(name, ...)                                                                         \
  (ulpb_problem) { .size = sizeof(ulpb_problem), .op = (name), __VA_ARGS__ }
#define TENSOR(...)                                                                                \
  &(ulpb_tensor) { .size = sizeof(ulpb_tensor), .type = ULPB_F32, __VA_ARGS__ }
#define GIVES(status, ...) EXPECT(run_once(PROBLEM(__VA_ARGS__), x, b, y) == (status))
#define PARAMS(...)                                                                                \
  .params = (double[]){__VA_ARGS__}, .param_count = sizeof((double[]){__VA_ARGS__}) / sizeof(double)

static void plans_refuse_wrong_problems(void) {
  const ulpb_tensor t = matrix(ULPB_F32, 2, 3), other = matrix(ULPB_F32, 2, 4),
                    per_row = matrix(ULPB_F32, 2, 1);
  const ulpb_tensor bytes = matrix(ULPB_S8, 2, 3), doubles = matrix(ULPB_F64, 2, 3),
                    empty = matrix(ULPB_F32, 2, 0);
#define T_TO_T .inputs = {&t}, .outputs = {&t}
  EXPECT(run_once((ulpb_problem){.op = "exp", T_TO_T}, x, b, y) == ULPB_ERROR_VERSION);
  GIVES(ULPB_ERROR_VERSION, "exp", .inputs = {&(ulpb_tensor){.type = ULPB_F32}}, .outputs = {&t});
  GIVES(ULPB_ERROR_POINTER, NULL, T_TO_T);
  GIVES(ULPB_ERROR_POINTER, "softmax", T_TO_T, .param_count = 3);
  GIVES(ULPB_ERROR_KERNEL, "softermax", T_TO_T);
  GIVES(ULPB_ERROR_KERNEL, "softmax", T_TO_T, .variant = "none");
  GIVES(ULPB_ERROR_KERNEL, "add", .inputs = {&t, &bytes}, .outputs = {&t});
  GIVES(ULPB_ERROR_SHAPE, "softmax", T_TO_T, .axis = 2);
  GIVES(ULPB_ERROR_SHAPE, "softmax", T_TO_T, .axis = -3);
  GIVES(ULPB_ERROR_SHAPE, "softmax", .inputs = {&t});
  GIVES(ULPB_ERROR_SHAPE, "softmax", .inputs = {&t}, .outputs = {&other});
  GIVES(ULPB_ERROR_SHAPE, "softmax", .inputs = {TENSOR(.rank = 7)}, .outputs = {&t});
  GIVES(ULPB_ERROR_SHAPE, "add", T_TO_T);
  GIVES(ULPB_ERROR_SHAPE, "add", .inputs = {&t, &other}, .outputs = {&t});
  GIVES(ULPB_ERROR_SHAPE, "softmax", T_TO_T, PARAMS(1, 1, 0, ULPB_POST_ADD, 0, 0));
  GIVES(ULPB_ERROR_SHAPE, "rmax", .axis = -1, .inputs = {&empty}, .outputs = {&per_row});
  GIVES(ULPB_ERROR_LAYOUT, "exp", .inputs = {&t},
        .outputs = {TENSOR(.rank = 2, .shape = {2, 3}, .stride = {0, 1})});
  GIVES(ULPB_ERROR_LAYOUT, "exp", .inputs = {&t},
        .outputs = {TENSOR(.rank = 2, .shape = {2, 3}, .stride = {2, 1})});
  GIVES(ULPB_ERROR_LAYOUT, "exp", .inputs = {&t},
        .outputs = {TENSOR(.rank = 2, .shape = {2, 3}, .stride = {4, 2})});
  GIVES(ULPB_OK, "exp", .inputs = {&t},
        .outputs = {TENSOR(.rank = 2, .shape = {2, 3}, .stride = {5, 2})});
  const ulpb_tensor *blocked =
      TENSOR(.rank = 3, .shape = {2, 9, 3}, .stride = {48, 24, 8}, .block = 8);
  GIVES(ULPB_OK, "softmax", .axis = 1, .inputs = {blocked}, .outputs = {blocked});
  GIVES(ULPB_ERROR_LAYOUT, "exp",
        .inputs = {TENSOR(.rank = 2, .shape = {2, 3}, .stride = {8, 8}, .block = 8)},
        .outputs = {&t});
  GIVES(ULPB_ERROR_LAYOUT, "quantized_softmax", .axis = 0, .inputs = {&bytes}, .outputs = {&bytes},
        PARAMS(0.1, 1));
  GIVES(ULPB_ERROR_SIZE, "exp",
        .inputs = {TENSOR(.rank = 2, .shape = {2, 3}, .stride = {PTRDIFF_MAX, 1})},
        .outputs = {&t});
  GIVES(ULPB_ERROR_PARAMS, "exp", T_TO_T, PARAMS(1));
  GIVES(ULPB_ERROR_PARAMS, "softmax", T_TO_T, PARAMS(1, 0, 0));
  GIVES(ULPB_ERROR_PARAMS, "softmax", T_TO_T, PARAMS(1, 1, 0, 99, 0, 0));
  GIVES(ULPB_ERROR_PARAMS, "log_softmax", T_TO_T, PARAMS(1, 1, 1));
  GIVES(ULPB_ERROR_PARAMS, "softmax", .inputs = {&doubles}, .outputs = {&doubles}, PARAMS(2, 1, 0));
  GIVES(ULPB_ERROR_PARAMS, "quantized_softmax", .axis = 1, .inputs = {&bytes}, .outputs = {&bytes});
  GIVES(ULPB_ERROR_THREADS, "softmax", T_TO_T, .threads = 2);
  GIVES(ULPB_OK, "softmax", .inputs = {&empty}, .outputs = {&empty});
  EXPECT(run_once(PROBLEM("exp", T_TO_T), NULL, NULL, y) == ULPB_ERROR_POINTER);
  EXPECT(run_once(PROBLEM("exp", T_TO_T), y, NULL, y + 1) == ULPB_ERROR_OVERLAP);
  EXPECT(run_once(PROBLEM("exp", .inputs = {&per_row}, .outputs = {&t}), y, NULL, y) ==
         ULPB_ERROR_OVERLAP);
  const ulpb_tensor *windows = TENSOR(.rank = 2, .shape = {2, 3}, .stride = {1, 1});
  EXPECT(run_once(PROBLEM("exp", .inputs = {windows}, .outputs = {&t}), y + 1, NULL, y) ==
         ULPB_ERROR_OVERLAP);
  EXPECT(run_once(PROBLEM("exp", T_TO_T), y, NULL, y) == ULPB_OK);
  EXPECT(ulpb_plan_create(NULL, NULL) == ULPB_ERROR_POINTER &&
         ulpb_plan_run(NULL, NULL, NULL) == ULPB_ERROR_POINTER);
}

static void plans_broadcast_and_take_strides(void) {
  const ulpb_tensor t = matrix(ULPB_F32, ROWS, COLS);
  GIVES(ULPB_OK, "sub", .inputs = {&t, TENSOR(.rank = 1, .shape = {COLS}, .stride = {1})},
        .outputs = {&t});
  for (size_t i = 0; i < N; i++) {
    EXPECT(y[i] == x[i] - b[i % COLS]);
  }
  const ulpb_tensor *even = TENSOR(.rank = 1, .shape = {N / 2}, .stride = {2});
  EXPECT(run_once(PROBLEM("add", .inputs = {even, even}, .outputs = {even}), y, y, y + 1) ==
         ULPB_OK); // interleaved
  EXPECT(y[N - 1] == 2 * y[N - 2]);
}

static int is_near(const float *got, const float *expected, size_t count) {
  int near = 1;
  for (size_t i = 0; i < count; i++) {
    near &= fabsf(got[i] - expected[i]) <= 1e-6f * fabsf(expected[i]);
  }
  return near;
}

#define FLOATS(...) ((const float[]){__VA_ARGS__})
#define WRITES(call, ...)                                                                          \
  EXPECT((call) == ULPB_OK &&                                                                      \
         is_near(y, FLOATS(__VA_ARGS__), sizeof FLOATS(__VA_ARGS__) / sizeof(float)))

static void row_operations_give_known_values(void) {
  const float zeros[8] = {0}, ones[] = {1, 1, 1, 1};
  WRITES(ulpb_rms_norm_f32(FLOATS(1e30f, -1e30f, 0, 3), FLOATS(1, 2), y, 2, 2, 4.5f), 1, -2, 0, 2);
  WRITES(ulpb_layer_norm_f32(FLOATS(40000, 40001, 40002, 40003), ones, FLOATS(0, 0, 0, 1), y, 1, 4,
                             1e-5f),
         -1.341635f, -0.447212f, 0.447212f, 2.341635f);
  WRITES(ulpb_logsumexp_f32(FLOATS(0, 0, 1e8f, 0, 0, -20), y, 3, 2), 0.6931472f, 1e8f,
         2.061154e-9f);
  WRITES(ulpb_attention_softmax_f32(FLOATS(0, 4), NULL, NULL, y, 1, 1, 2, 0.25f, 0, 0), 0.2689414f,
         0.7310586f);
  WRITES(ulpb_attention_softmax_f32(FLOATS(0, 1e9f), NULL, NULL, y, 1, 1, 2, 1, 1, 0), 0.2689414f,
         0.7310586f);
  WRITES(ulpb_attention_softmax_f32(zeros, FLOATS(0, -INFINITY, -INFINITY, -INFINITY), NULL, y, 2,
                                    2, 2, 1, 1, 0),
         1, 0, 0, 0, 1, 0, 0, 0);
  WRITES(ulpb_attention_softmax_f32(FLOATS(0, NAN, 0, 0, 0, NAN, 0, 0), NULL, FLOATS(0, -INFINITY),
                                    y, 2, 2, 2, 1, 0, 1),
         0.5f, 0, 1 / 3.0f, 1 / 3.0f, 1, 0, 0.5f, 0.5f);
  memset(y, 0, sizeof y); // in place, and too long for the scratch on the stack
  WRITES(ulpb_attention_softmax_f32(y, NULL, NULL, y, 1, 1, N, 1, 0, 0), 1.0f / N, 1.0f / N);
}

static void row_operations_refuse_wrong_arguments(void) {
  memcpy(y, x, sizeof y);
  EXPECT(ulpb_rms_norm_f32(x, NULL, y, 2, 3, 0) == ULPB_ERROR_POINTER);
  EXPECT(ulpb_rms_norm_f32(x, y, y, 2, 3, 0) == ULPB_ERROR_OVERLAP);
  EXPECT(ulpb_rms_norm_f32(x, b, y, 2, 3, -1) == ULPB_ERROR_PARAMS);
  EXPECT(ulpb_layer_norm_f32(x, b, y + 5, y, 2, 3, 0) == ULPB_ERROR_OVERLAP);
  EXPECT(ulpb_layer_norm_f32(x, b, b, y, 2, 3, NAN) == ULPB_ERROR_PARAMS);
  EXPECT(ulpb_logsumexp_f32(y, y, 2, 3) == ULPB_ERROR_OVERLAP);
  EXPECT(ulpb_logsumexp_f32(x, y, 2, 0) == ULPB_ERROR_SHAPE);
#define ATTENTION(mask, heads, ...)                                                                \
  ulpb_attention_softmax_f32(x, mask, NULL, y, heads, 2, 3, __VA_ARGS__)
  EXPECT(ATTENTION(y, 2, 1, 0, 0) == ULPB_ERROR_OVERLAP);
  EXPECT(ATTENTION(NULL, SIZE_MAX / 3, 1, 0, 0) == ULPB_ERROR_SIZE);
  EXPECT(ATTENTION(NULL, 1, INFINITY, 0, 0) == ULPB_ERROR_PARAMS);
  EXPECT(ATTENTION(NULL, 1, 1, -1, 0) == ULPB_ERROR_PARAMS);
  EXPECT(ATTENTION(NULL, 1, 1, 0, 2) == ULPB_ERROR_PARAMS);
  EXPECT(ATTENTION(NULL, 0, 1, 0, 0) == ULPB_OK);
  EXPECT(is_same(x, y, sizeof y));

  const ulpb_tensor t = matrix(ULPB_F32, 2, 3), row = matrix(ULPB_F32, 1, 3),
                    column = matrix(ULPB_F32, 2, 1), halves = matrix(ULPB_F16, 1, 3);
#define LAST_AXIS(...) .axis = -1, .inputs = {__VA_ARGS__}, .outputs = {&t}
  GIVES(ULPB_ERROR_SHAPE, "rms_norm", .axis = 0, .inputs = {&t, &column}, .outputs = {&t});
  GIVES(ULPB_ERROR_SHAPE, "rms_norm", LAST_AXIS(&t, &t));
  GIVES(ULPB_ERROR_SHAPE, "layer_norm", LAST_AXIS(&t, &row));
  GIVES(ULPB_ERROR_KERNEL, "rms_norm", LAST_AXIS(&t, &halves));
  GIVES(ULPB_ERROR_PARAMS, "rms_norm", LAST_AXIS(&t, &row), PARAMS(-1));
  GIVES(ULPB_ERROR_SHAPE, "logsumexp", LAST_AXIS(&t));
  GIVES(ULPB_ERROR_SHAPE, "attention_softmax", T_TO_T);
  GIVES(ULPB_ERROR_SHAPE, "attention_softmax", LAST_AXIS(&t, &row, &row));
  GIVES(ULPB_ERROR_SHAPE, "attention_softmax", LAST_AXIS(&t, &row, &column, &column));
  GIVES(ULPB_ERROR_KERNEL, "attention_softmax", LAST_AXIS(&t, &halves));
  GIVES(ULPB_ERROR_PARAMS, "attention_softmax", LAST_AXIS(&t), PARAMS(1));
  GIVES(ULPB_ERROR_PARAMS, "attention_softmax", LAST_AXIS(&t), PARAMS(1, 0, 0.5));
}

#define AGREE(plain, ...)                                                                          \
  GIVES(ULPB_OK, __VA_ARGS__);                                                                     \
  EXPECT((plain) == ULPB_OK && is_same(y, wanted, sizeof y))

static void plans_match_the_plain_row_operations(void) {
  const ulpb_tensor t = matrix(ULPB_F32, ROWS, COLS), per_row = matrix(ULPB_F32, ROWS, 1);
  const ulpb_tensor weights = ulpb_dense_tensor(ULPB_F32, 1, (size_t[]){COLS});
  AGREE(ulpb_rms_norm_f32(x, b, wanted, ROWS, COLS, 1e-5f), "rms_norm", LAST_AXIS(&t, &weights));
  AGREE(ulpb_layer_norm_f32(x, b, b, wanted, ROWS, COLS, 0.1f), "layer_norm",
        LAST_AXIS(&t, &weights, &weights), PARAMS(0.1));
  AGREE(ulpb_attention_softmax_f32(x, NULL, NULL, wanted, 1, ROWS, COLS, 1, 0, 0),
        "attention_softmax", LAST_AXIS(&t));
  AGREE(ulpb_attention_softmax_f32(x, b, b, wanted, 1, ROWS, COLS, 0.3f, 5, 1), "attention_softmax",
        LAST_AXIS(&t, &t, TENSOR(.rank = 0)), PARAMS(0.3, 5, 1));
  AGREE(ulpb_softmax_fast_f32(x, wanted, ROWS, COLS), "softmax", LAST_AXIS(&t), .variant = "fast");
  AGREE(ulpb_log_softmax_fast_f32(x, wanted, ROWS, COLS), "log_softmax", LAST_AXIS(&t),
        .variant = "fast");
  AGREE(ulpb_logsumexp_f32(x, wanted, ROWS, COLS), "logsumexp", .axis = 1, .inputs = {&t},
        .outputs = {&per_row});

  const ulpb_tensor narrow = matrix(ULPB_BF16, 1, 2), mask = matrix(ULPB_F32, 1, 2);
  uint16_t pair[] = {0x3f80, 0x4000}; // 1 and 2
  EXPECT(run_once(PROBLEM("attention_softmax", .axis = 1, .inputs = {&narrow, &mask},
                          .outputs = {&narrow}),
                  pair, FLOATS(1, 0), pair) == ULPB_OK);
  EXPECT(pair[0] == 0x3f00 && pair[1] == 0x3f00);
}

typedef struct {
  ulpb_task *task;
  void *context;
  size_t index;
} job;

static void *run_job(void *given) {
  const job *one = given;
  one->task(one->context, one->index);
  return NULL;
}

// A thread per task. The pool counts the calls.
static void on_threads(void *pool, ulpb_task *task, void *context, size_t count) {
  pthread_t threads[4];
  job jobs[4];
  EXPECT(count <= 4);
  __atomic_add_fetch((int *)pool, 1, __ATOMIC_RELAXED);
  for (size_t i = 0; i < count; i++) {
    jobs[i] = (job){.task = task, .context = context, .index = i};
    EXPECT(pthread_create(&threads[i], NULL, run_job, &jobs[i]) == 0);
  }
  for (size_t i = 0; i < count; i++) {
    pthread_join(threads[i], NULL);
  }
}

// Each caller has an input of its own, so a scratch that was shared would show.
static void run_repeatedly(void *plan, size_t caller) {
  static float outputs[4][N];
  const float *input = caller % 2 ? x : b;
  float *output = outputs[caller];
  for (int turn = 0; turn < 20; turn++) {
    EXPECT(ulpb_plan_run(plan, (const void *[]){input}, (void *[]){output}) == ULPB_OK);
    EXPECT(is_same(output, caller % 2 ? y : wanted, sizeof y));
  }
}

static void one_plan_runs_on_many_threads(void) {
  const ulpb_tensor t = matrix(ULPB_F32, ROWS, COLS);
  int calls = 0;
  ulpb_plan *plan = NULL;
  EXPECT(ulpb_plan_create(&PROBLEM("softmax", .axis = -1, T_TO_T, PARAMS(2, 1, 0), .threads = 3,
                                   .parallel_for = on_threads, .pool = &calls),
                          &plan) == ULPB_OK);
  EXPECT(ulpb_plan_run(plan, (const void *[]){b}, (void *[]){wanted}) == ULPB_OK);
  EXPECT(ulpb_plan_run(plan, (const void *[]){x}, (void *[]){y}) == ULPB_OK && calls == 2);
  on_threads(&calls, run_repeatedly, plan, 4);
  ulpb_plan_free(plan);
  EXPECT(ulpb_softmax_f32(x, wanted, ROWS, COLS) == ULPB_OK);
  for (size_t i = 0; i < N; i++) {
    EXPECT(fabsf(y[i] / wanted[i] - 2) < 3e-6f);
  }
}

// With an argument, it also tries a matrix that is too large for an emulator.
int main(int argc, char **argv) {
  (void)argv;
  for (size_t i = 0; i < N; i++) {
    x[i] = (float)(i * 7919 % 2003) / 100 - 10;
    b[i] = (float)(i * 104729 % 13) - 6;
  }
  softmax_matches_the_backend();
  if (argc > 1) {
    streamed_softmax_matches_the_backend();
  }
  other_plain_calls_match_the_backend();
  plain_calls_refuse_wrong_arguments();
  plans_refuse_wrong_problems();
  plans_broadcast_and_take_strides();
  row_operations_give_known_values();
  row_operations_refuse_wrong_arguments();
  plans_match_the_plain_row_operations();
  one_plan_runs_on_many_threads();
  puts(ulpb_instruction_set());
  return 0;
}
