// Lists of softmax shapes as benchdnn keeps them: `96x1000 16x128x64_n"bert:attention*12"`, with
// comments, and --axis=N lines that hold for what follows.
#pragma once

#include <glib.h>

#include "reference/shape.h"

typedef struct {
  shape extents;
  int axis; // G_MININT if the list gives none
} listed_shape;

// Appends to `shapes`. Sets *ignored if the list has benchdnn's other options.
gboolean shape_list_parse(GBytes *contents, GArray *shapes, gboolean *ignored, GError **error);
