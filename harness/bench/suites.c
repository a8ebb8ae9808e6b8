#include "harness/bench/suites.h"

#include "harness/errors.h"

#define QUICK_SHAPES "1024x10 64x1024 1x32000 1x21x1024@1"

static const suite SUITES[] = {
    {.name = "quick", .inputs = "normal", .shapes = QUICK_SHAPES},
    // Masks, results that underflow and a late maximum send many kernels down another path.
    {.name = "gate",
     .inputs = "normal masked",
     .logit_inputs = "temperature confident_late",
     .shapes = QUICK_SHAPES},
    // Classifiers, attention rows, vocabularies, and the channel axis of segmentation networks.
    {.name = "models",
     .inputs = "normal causal shifted outliers",
     .logit_inputs = "causal_finite temperature top_k left_padded left_padded_1e4 sliding_window "
                     "alibi row_offsets confident_late confident_first",
     .shapes = "4096x10 1024x49 512x128 256x197 1x1000 64x1024 16x4096 1x32000 1x151936 256x151936 "
               "1x21x16384@1 8x128x49@1",
     .takes_model_shapes = true},
    // From the first-level cache to memory.
    {.name = "sizes",
     .inputs = "normal",
     .shapes = "1x1024 4x1024 16x1024 64x1024 256x1024 1024x1024 4096x1024 16384x1024"},
    {.name = "lengths",
     .inputs = "normal masked subnormal underflowing",
     .shapes =
         "8x124 8x127 8x128 8x129 8x132 8x255 8x256 8x257 8x260 8x511 8x512 8x513 8x516 8x1016 "
         "8x1020 8x1023 8x1024 8x1025 8x1028 8x1032 8x2047 8x2048 8x2049 8x2052 8x4095 8x4096 "
         "8x4097 8x4100"},
};

const suite *suite_named(const char *name, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(SUITES); i++) {
    if (g_ascii_strcasecmp(name, SUITES[i].name) == 0) {
      return &SUITES[i];
    }
    g_string_append_printf(names, "%s%s", i ? ", " : "", SUITES[i].name);
  }
  fail(error, ERROR_BAD_INPUT, "unknown suite '%s'; there are %s", name, names->str);
  return NULL;
}
