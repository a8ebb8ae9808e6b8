#include "harness/bench/suites.h"

#include "harness/errors.h"

static const suite_shape QUICK[] = {
    {"1024x10", 0}, {"64x1024", 0}, {"1x32000", 0}, {"1x21x1024", 1}, {0}};

// Classifiers, attention rows, vocabularies, and the channel axis of segmentation networks.
static const suite_shape MODELS[] = {{"4096x10", 0},
                                     {"1024x49", 0},
                                     {"512x128", 0},
                                     {"256x197", 0},
                                     {"1x1000", 0},
                                     {"64x1024", 0},
                                     {"16x4096", 0},
                                     {"1x32000", 0},
                                     {"1x151936", 0},
                                     {"256x151936", 0},
                                     {"1x21x16384", 1},
                                     {"8x128x49", 1},
                                     {0}};

static const suite SUITES[] = {{"quick", 1, QUICK}, {"models", 3, MODELS}};

const suite *suite_named(const char *name) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(SUITES); i++) {
    if (!name || g_ascii_strcasecmp(name, SUITES[i].name) == 0) {
      return &SUITES[i];
    }
    g_string_append_printf(names, "%s%s", i ? ", " : "", SUITES[i].name);
  }
  die("unknown suite '%s'; there are %s", name, names->str);
}
