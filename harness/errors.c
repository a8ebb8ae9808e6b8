#include "harness/errors.h"

#include <stdio.h>
#include <unistd.h>

#include "reports/formats/wrapping.h"

const char *fault_name(const GError *error) {
  static const char *const NAMES[] = {
      [FAULT_CRASH] = "crash",
      [FAULT_HANG] = "hang",
      [FAULT_OUT_OF_BOUNDS] = "out_of_bounds",
      [FAULT_INPUT_MODIFIED] = "input_modified",
      [FAULT_FLOAT_MODE] = "float_mode",
      [FAULT_REGISTERS] = "registers",
      [FAULT_UNWRITTEN] = "unwritten",
      [FAULT_EARLIER_CONTENTS] = "earlier_contents",
      [FAULT_RACE] = "race",
      [FAULT_HISTORY] = "history",
      [FAULT_INCONSISTENT] = "inconsistent",
      [FAULT_SPECIAL_VALUE] = "special_value",
      [FAULT_RANGE] = "range",
      [FAULT_ACCURACY] = "accuracy",
  };
  return NAMES[error->code];
}

gboolean fail(GError **error, error_code code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(HARNESS_ERROR, code, format, arguments));
  va_end(arguments);
  return FALSE;
}

// A message may quote a file, whose text must not steer the terminal.
static char *without_controls(char *text) {
  for (char *at = text; *at; at++) {
    if (g_ascii_iscntrl(*at)) {
      *at = ' ';
    } else if (*at == '\xc2' && ((guchar)at[1] & 0xe0) == 0x80) { // U+0080 to U+009F
      at[0] = at[1] = ' ';
    }
  }
  return text;
}

G_GNUC_PRINTF(1, 0) static void print_message(const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  flockfile(stderr);
  fputs("ulpbench: ", stderr);
  print_wrapped(stderr, strlen("ulpbench: "), 2, without_controls(text));
  funlockfile(stderr);
}

void tell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
}

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
  fflush(stdout);
  _exit(STATUS_MISUSE); // runners end when their pipes close
}

void die_on(const GError *error) {
  if (error) {
    die("%s", error->message);
  }
}

void tell_notes(GPtrArray *notes) {
  for (guint i = 0; i < notes->len; i++) {
    tell("%s", (const char *)notes->pdata[i]);
  }
  g_ptr_array_set_size(notes, 0);
}
