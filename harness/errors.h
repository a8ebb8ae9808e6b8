// How things go wrong: through the user's call, the target, or the kernel.
#pragma once

#include <glib.h>

enum { STATUS_PASSED = 0, STATUS_FAILED = 1, STATUS_MISUSE = 2, STATUS_UNDECIDED = 3 };

#define HARNESS_ERROR g_quark_from_static_string("ulpbench")

typedef enum {
  ERROR_BAD_INPUT,   // a file or library is not what it should be
  ERROR_NOT_FOUND,   // a backend names a file or a function that is not there
  ERROR_UNAVAILABLE, // an emulator or launcher is missing or broken
  ERROR_REFUSED,     // the kernel does not take this problem
  // The rest are the kernel's faults.
  FAULT_CRASH,
  FAULT_HANG,
  FAULT_OUT_OF_BOUNDS,
  FAULT_INPUT_MODIFIED,
  FAULT_FLOAT_MODE,
  FAULT_REGISTERS,
  // After these, the runner's process can still be trusted with further calls.
  FAULT_UNWRITTEN,
  FAULT_EARLIER_CONTENTS,
  FAULT_RACE,
  FAULT_HISTORY,
  FAULT_INCONSISTENT,
  FAULT_SPECIAL_VALUE,
  FAULT_RANGE,
  FAULT_ACCURACY,
} error_code;

static inline gboolean is_fault(const GError *error) { return error && error->code >= FAULT_CRASH; }

static inline gboolean is_misconduct(const GError *error) {
  return is_fault(error) && error->code < FAULT_UNWRITTEN;
}

// The name of a fault's kind in result files.
const char *fault_name(const GError *error);

// Sets the error and returns FALSE.
gboolean fail(GError **error, error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Prints one message to stderr. Any further lines of it are indented.
void tell(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Tells each sentence, and removes it.
void tell_notes(GPtrArray *notes);

// As tell, and exits with STATUS_MISUSE.
_Noreturn void die(const char *format, ...) G_GNUC_PRINTF(1, 2);

// The same with the error's message, if there is an error. For commands only.
void die_on(const GError *error);
