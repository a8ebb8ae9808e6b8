// The choice among the instruction sets that the library holds. The build defines
// FOR_EACH_ISA(X, ...) as X(name, ...) for each of them, narrowest first.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include <ulpbench/kernels.h>

#include "backends/symbols.h"

// The index of the instruction set, or -1 until it is known. Threads that race all store the same.
extern atomic_int known_isa SYMBOL_FOR("library", known_isa);
int detect_isa(void) SYMBOL_FOR("library", detect_isa);

static inline int chosen_isa(void) {
  const int isa = atomic_load_explicit(&known_isa, memory_order_relaxed);
  return __builtin_expect(isa >= 0, 1) ? isa : detect_isa();
}

// After DISPATCH(type, name), CHOSEN(name) points to this CPU's copy of a function or object. A
// static program links only the names that it reaches so.
#define DISPATCH(type, name)                                                                       \
  FOR_EACH_ISA(DECLARE_COPY, type, name)                                                           \
  static __typeof__(type) *const name##_copies[] = {FOR_EACH_ISA(LIST_COPY, name)};
#define CHOSEN(name) (name##_copies[chosen_isa()])

#define DECLARE_COPY(isa, type, name) extern type isa##_##name SYMBOL_FOR(#isa, name);
#define LIST_COPY(isa, name) &isa##_##name,

// Whether this CPU can run an instruction set. The detect.c in its folder defines it.
typedef bool detect_function(void);
#define DEFINE_DETECTION(isa)                                                                      \
  detect_function isa##_can_run SYMBOL_FOR(#isa, can_run);                                         \
  bool isa##_can_run(void)

typedef void kernel_function(const ulpb_call *call);
typedef const char *prepare_function(const ulpb_call *call, size_t *scratch_bytes);

typedef struct {
  const ulpb_kernel *kernels;
  size_t count;
} kernel_table;
