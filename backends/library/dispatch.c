#include "backends/library/dispatch.h"

DISPATCH(detect_function, can_run)

atomic_int known_isa = -1;

int detect_isa(void) {
  int isa = sizeof can_run_copies / sizeof can_run_copies[0] - 1;
  while (isa > 0 && !can_run_copies[isa]()) {
    isa--;
  }
  atomic_store_explicit(&known_isa, isa, memory_order_relaxed);
  return isa;
}

const char *ulpb_instruction_set(void) {
#define NAME_TEXT(isa, unused) #isa,
  static const char *const NAMES[] = {FOR_EACH_ISA(NAME_TEXT, )};
  return NAMES[chosen_isa()];
}

const char *ulpb_status_text(ulpb_status status) {
  static const char *const TEXTS[] = {
      [ULPB_OK] = "success",
      [ULPB_ERROR_POINTER] = "a pointer is NULL, or not aligned to its element",
      [ULPB_ERROR_OVERLAP] = "an output overlaps another operand, and is not in place",
      [ULPB_ERROR_SIZE] = "a tensor is too large for the address space",
      [ULPB_ERROR_KERNEL] = "no kernel has this operation, these types and this variant",
      [ULPB_ERROR_SHAPE] = "the operands or the axis do not suit the operation",
      [ULPB_ERROR_LAYOUT] = "the kernel does not take these strides or blocks",
      [ULPB_ERROR_PARAMS] = "the kernel does not take these parameters, or a row of this length",
      [ULPB_ERROR_THREADS] = "there are more than 1024 threads, or several with no parallel_for",
      [ULPB_ERROR_VERSION] = "a size field is not that of its struct",
      [ULPB_ERROR_MEMORY] = "out of memory",
  };
  return (size_t)status < sizeof TEXTS / sizeof TEXTS[0] ? TEXTS[status] : "unknown status";
}
