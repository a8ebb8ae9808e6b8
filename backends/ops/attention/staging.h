// Operands that attention's pipeline does not take as they lie go through floats in the scratch.
#pragma once

#include "backends/ops/attention/pipeline.h"

static float read_float(uint32_t type, const void *element) {
  if (type == ULPB_F32) {
    return *(const float *)element;
  }
  float values[2 * V_MAX_LANES];
  to_floats(type, element, 1, 1, values);
  return values[0];
}

// The pipeline has one type for x and y, so a narrow one is staged on both sides or on neither.
static void choose_staging(attention_plan *plan) {
  const ptrdiff_t *strides = plan->nest.along.stride;
  const bool converts = plan->type != ULPB_F32 && (strides[X] != 1 || strides[Y] != 1 ||
                                                   plan->length < v_lanes() || plan->cap.applies);
  plan->stages_x = converts || strides[X] != 1;
  plan->stages_y = converts || strides[Y] != 1;
  plan->stages_mask = plan->mask_type != NO_MASK &&
                      (strides[MASK] != 1 || (converts && plan->mask_type != ULPB_F32));
}

INLINE bool is_staged(const attention_plan *plan) {
  return plan->stages_x || plan->stages_mask || plan->stages_y || plan->cap.applies;
}

// A sink with no mask comes with a mask of one 0.
static void stage_mask(const attention_plan *plan, attention_row *row, float *floats) {
  const ptrdiff_t stride = plan->nest.along.stride[MASK];
  if (stride) {
    to_floats(plan->mask_type, row->mask, stride, row->kept, floats);
  } else {
    fill_strip(row_strip(floats, floats, row->kept), v_set(read_float(plan->mask_type, row->mask)));
  }
  row->mask = floats;
}

// x and y take the place of the scores, and the mask follows them.
static void stage_row(const attention_plan *plan, attention_row *row) {
  if (plan->stages_x) {
    to_floats(plan->type, row->x, plan->nest.along.stride[X], row->kept, row->w);
    row->x = row->w;
  }
  if (plan->cap.applies) {
    cap_row(plan->cap, row_strip(row->x, row->w, row->kept));
    row->x = row->w;
  }
  if (plan->stages_mask) {
    stage_mask(plan, row, row->w + plan->pitch / 2);
  }
  if (plan->stages_y) {
    row->staged_y = row->y;
    row->y = row->w;
  }
}

static void unstage_row(const attention_plan *plan, const attention_row *row) {
  if (row->length) {
    from_floats(plan->type, row->staged_y, plan->nest.along.stride[Y], row->length, row->w);
  }
}
