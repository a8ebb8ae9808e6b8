#include "harness/attempts/admission.h"

#include <sys/resource.h>

enum { MOST_FAR_STEPS = 4 };

static bool is_unlimited(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

// It takes tens of GiB of addresses, though only a few pages of memory.
static bool can_lie_far_apart(const struct kernel *kernel, const shape *extents) {
  const struct target *target = kernel->site->target;
  return (kernel->row->claim.flags & ULPB_STRIDED) && target->shares_memory && !target->emulated &&
         extents->rank && extents->extent[0] <= MOST_FAR_STEPS + 1 && is_unlimited(RLIMIT_AS) &&
         is_unlimited(RLIMIT_FSIZE);
}

struct placement placement_for(const struct kernel *kernel, const dataset *data,
                               struct placement placement) {
  const uint32_t flags = kernel->row->claim.flags;
  layout *layouts[] = {&placement.input, &placement.output};
  for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
    const bool taken = *layouts[i] >= LAYOUT_BLOCKED8 ? data->op->blocked && (flags & ULPB_BLOCKED)
                                                      : flags & ULPB_STRIDED;
    *layouts[i] = taken ? *layouts[i] : LAYOUT_DENSE;
  }
  const dataset_input *replaced = placement.in_place && placement.in_place <= data->op->input_count
                                      ? &data->input[placement.in_place - 1]
                                      : NULL;
  if (!replaced || !(flags & ULPB_IN_PLACE) || sent_inputs(data) < data->input_count ||
      replaced->role.extent == EXTENT_PER_LINE || data->op->outputs[0].extent == EXTENT_PER_LINE ||
      !shape_equal(&replaced->extents, &data->extents) ||
      replaced->type->bytes != dataset_output_type(data, 0)->bytes) {
    placement.in_place = 0;
  }
  placement.output = placement.in_place ? placement.input : placement.output;
  for (size_t side = 0; side < 2; side++) {
    const bool taken =
        (flags & ULPB_STRIDED) && *layouts[side] < LAYOUT_BLOCKED8 && !placement.far_apart;
    placement.sliced[side] = taken ? placement.sliced[placement.in_place ? 0 : side] : 0;
  }
  placement.far_apart &= placement.input == LAYOUT_DENSE && placement.output == LAYOUT_DENSE &&
                         can_lie_far_apart(kernel, &data->extents);
  return placement;
}

const char *reason_to_refuse(const struct kernel *kernel, const dataset *data) {
  if (kernel->client) {
    return client_function_refuse(kernel->client, data);
  }
  const uint32_t flags = kernel->row->claim.flags;
  if (data->params.count && !data->op->usual_params && !(flags & ULPB_OPTIONAL_PARAMS)) {
    return "takes only the plain operation, with no parameters";
  }
  const char *refusal = kernel->function ? call_terms_refuse(&kernel->function->terms, data) : NULL;
  if (refusal) {
    return refusal;
  }
  for (size_t i = 0; i < data->input_count && !kernel->function && !(flags & ULPB_STRIDED); i++) {
    const shape whole = operand_shape(&data->input[i].role, &data->extents, data->axis, 0);
    if (!shape_equal(&data->input[i].extents, &whole)) {
      return "takes only inputs of one shape";
    }
  }
  return data->axis == shape_last_axis(&data->extents) || (flags & ULPB_STRIDED)
             ? NULL
             : "takes only the last axis";
}
