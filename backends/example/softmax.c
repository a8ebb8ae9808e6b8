// Calls a backend's softmax directly, with no harness. After installing:
//   backends=$(pkg-config --variable=backends ulpbench)
//   cc softmax.c $(pkg-config --cflags ulpbench) $backends/scalar.so
// Link avx2.so, avx512.so, neon.so, sve.so or rvv.so instead where the CPU has the row's
// `features`.
#include <stdio.h>
#include <string.h>

#include <ulpbench/backend.h>

static const ulpb_kernel *find(const char *op, const char *types, const char *variant) {
  const char *rows = (const char *)ulpbench_backend.kernels;
  for (size_t i = 0; i < ulpbench_backend.kernel_count; i++) {
    const ulpb_kernel *row = (const ulpb_kernel *)(rows + i * ulpbench_backend.kernel_size);
    if (strcmp(row->op, op) == 0 && strcmp(row->types, types) == 0 &&
        strcmp(row->variant, variant) == 0) {
      return row;
    }
  }
  return NULL;
}

int main(void) {
  float rows[2][3] = {{1, 2, 3}, {1e8f, 1e8f, 0}};
  const ulpb_tensor tensor = {.size = sizeof tensor,
                              .type = ULPB_F32,
                              .rank = 2,
                              .data = rows,
                              .shape = {2, 3},
                              .stride = {3, 1}};
  const ulpb_tensor *in_place[] = {&tensor};

  // On one thread, our f32 softmax with no parameters needs neither `prepare` nor scratch.
  const ulpb_call call = {.size = sizeof call,
                          .axis = 1,
                          .input_count = 1,
                          .output_count = 1,
                          .threads = 1,
                          .inputs = in_place,
                          .outputs = in_place};
  const ulpb_kernel *softmax = find("softmax", "f32", "default");
  if (!softmax) {
    return 1;
  }
  softmax->run(&call);
  for (int i = 0; i < 2; i++) {
    printf("%.6f %.6f %.6f\n", rows[i][0], rows[i][1], rows[i][2]);
  }
  return 0;
}
