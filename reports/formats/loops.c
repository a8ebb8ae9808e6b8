#include "reports/formats/loops.h"

#include <inttypes.h>

#include "reports/formats/wrapping.h"
#include "reports/wording.h"

enum { MOST_INDENT = 40 };

static void print_heading(FILE *stream, const struct result *result) {
  const struct counting *counting = &result->counting;
  double ran = 0;
  EACH_STRUCT(const struct loop_line, line, counting->hottest_loop) { ran += (double)line->count; }
  g_autofree char *subject = subject_text(result);
  g_autoptr(GString) heading = g_string_new(NULL);
  g_string_printf(heading, "Hottest loop of %s: %u %s", subject, counting->hottest_loop->len,
                  counting->unit);
  if (counting->hottest_loop->len == 1 && g_str_has_suffix(counting->unit, "s")) {
    g_string_truncate(heading, heading->len - 1);
  }
  if (counting->count > 0) {
    g_string_append_printf(heading, ", %.1f%% of the count", 100 * ran / (double)counting->count);
  }
  print_wrapped(stream, 0, 2, heading->str);
}

static void print_loop(FILE *stream, const GArray *loop) {
  int width = (int)strlen("count");
  EACH_STRUCT(const struct loop_line, line, loop) {
    width = MAX(width, snprintf(NULL, 0, "%" PRIu64, line->count));
  }
  fprintf(stream, "%*s  address  instruction\n", width, "count");
  EACH_STRUCT(const struct loop_line, line, loop) {
    if (line->after_gap) {
      fprintf(stream, "%*s  %7s\n", width, "", "...");
    }
    const int column = fprintf(stream, "%*" PRIu64 "  %7s  ", width, line->count, line->address);
    print_wrapped(stream, (size_t)CLAMP(column, 0, MOST_INDENT),
                  (size_t)CLAMP(column + 2, 0, MOST_INDENT), line->instruction);
  }
}

void print_loops(FILE *stream, const GPtrArray *results) {
  EACH_RESULT(result, results) {
    if (result->counting.hottest_loop->len) {
      print_heading(stream, result);
      print_loop(stream, result->counting.hottest_loop);
      fputc('\n', stream);
    }
  }
}
