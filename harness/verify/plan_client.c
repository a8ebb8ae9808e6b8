#include "harness/verify/plan_client.h"

#include "harness/verify/planner.h"

// A large tensor is tried for its size, whatever its threads.
static bool tries_only_conduct(const struct problem *problem) {
  return (problem->placement.threads && !problem->assorted) || problem->placement.far_apart ||
         problem->timed_calls;
}

// NumPy cannot take the maximum of an empty row, and turns a result of rank 0 into a scalar.
static bool fit_shape(struct problem *problem, bool takes_axis, bool is_strided) {
  const size_t count = shape_elements(&problem->extents);
  const size_t last = shape_last_axis(&problem->extents);
  if (!count || !problem->extents.rank || (problem->axis != last && !takes_axis)) {
    return false;
  }
  if (!is_strided) {
    memset(problem->broadcast, 0, sizeof problem->broadcast);
  }
  if (!is_strided && !takes_axis) {
    const size_t length = problem->extents.extent[last];
    problem->extents = matrix(count / length, length);
    problem->axis = 1;
  }
  return true;
}

void plan_fit_client(GArray *plan, const struct kernel *kernel, bool shapes_are_given) {
  const bool is_strided = kernel->row->claim.flags & ULPB_STRIDED;
  for (guint i = plan->len; i--;) {
    struct problem *problem = &g_array_index(plan, planned, i).problem;
    if (tries_only_conduct(problem) ||
        !(shapes_are_given || fit_shape(problem, kernel->client->takes_axis, is_strided))) {
      g_array_remove_index(plan, i);
      continue;
    }
    const struct placement was = problem->placement;
    problem->placement = is_strided
                             ? (struct placement){.input = was.input, .sliced = {was.sliced[0]}}
                             : (struct placement){0};
    problem->twice = false;
    problem->rounds = 0;
  }
}
