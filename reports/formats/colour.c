#include "reports/formats/colour.h"

#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

static bool takes_colour(FILE *stream) {
  const char *no_colour = g_getenv("NO_COLOR");
  return !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
         isatty(fileno(stream));
}

static const char *colour_of(FILE *stream, const char *style) {
  static const char *const COLOURS[][2] = {
      {"pass", "\033[32m"},     {"fail", "\033[1;31m"},         {"skip", "\033[33m"},
      {"accepted", "\033[33m"}, {"inconclusive", "\033[1;33m"}, {"incomplete", "\033[1;33m"}};
  for (size_t i = 0; i < G_N_ELEMENTS(COLOURS); i++) {
    if (strcmp(style, COLOURS[i][0]) == 0 && takes_colour(stream)) {
      return COLOURS[i][1];
    }
  }
  return "";
}

void colour_begin(FILE *stream, const char *style) { fputs(colour_of(stream, style), stream); }

void colour_end(FILE *stream, const char *style) {
  fputs(*colour_of(stream, style) ? "\033[0m" : "", stream);
}
