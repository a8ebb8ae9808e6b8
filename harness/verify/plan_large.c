#include "harness/verify/plan_large.h"

enum {
  PERIOD_ELEMENTS = 1 << 15,
  MOST_BYTES = 500 << 20,        // of the inputs, their copies in the slots, and the outputs
  MOST_REMOTE_ELEMENTS = 1 << 22 // for emulators and launchers
};

typedef struct {
  shape extents;
  size_t threads;
  enum {
    ALONG_AXIS = 1,
    ELEMENTWISE = 2,
    ANY = 3,
    FEW = 4,
    FEWEST = 8,
    THOROUGH = 16,
    IN_PLACE = 32
  } use;
  size_t from_last; // the axis
} large_tensor;

// Kernels have one path for rows of whole vectors and another for the rest, so both kinds are here.
// No number of threads divides the rows.
static const large_tensor TENSORS[] = {
    {{2, {7, 300007}}, 2, ALONG_AXIS},
    {{3, {12, 512, 512}}, 0, ALONG_AXIS},
    {{3, {4, 80, 8400}}, 5, ALONG_AXIS, .from_last = 1},
    {{3, {2, 21, 131072}}, 0, ALONG_AXIS, .from_last = 1},
    {{2, {4099, 1031}}, 11, ANY | FEW | IN_PLACE},
    {{2, {4160, 1024}}, 0, ANY | FEWEST},
    {{2, {3, 2097160}}, 64, ALONG_AXIS},
    {{2, {131073, 64}}, 33, ANY},
    {{2, {8200, 1024}}, 0, ANY | IN_PLACE},
    {{2, {1048583, 9}}, 0, ALONG_AXIS},
    {{2, {4111, 4099}}, 0, ANY | FEW},
    {{2, {35, 262147}}, 13, ALONG_AXIS},
    {{4, {2, 16, 1024, 1024}}, 7, ANY},
    {{2, {263, 151936}}, 0, ANY},
    {{2, {1, 16777259}}, 0, ALONG_AXIS | THOROUGH},
    {{2, {8192, 8192}}, 0, ANY | THOROUGH},
    {{2, {4099, 32771}}, 3, ANY | THOROUGH},
    {{2, {1048576, 256}}, 0, ANY | THOROUGH},
};

static bool is_prime(size_t number) {
  size_t divisor = 2;
  while (divisor * divisor <= number && number % divisor) {
    divisor++;
  }
  return divisor * divisor > number;
}

// A wrong index goes unseen only if it is off by a multiple of the period, so that is a prime.
void repeat_lines(struct problem *problem) {
  const size_t length = MAX(shape_extent(&problem->extents, problem->axis), 1);
  problem->period = MAX(PERIOD_ELEMENTS / length, length <= 1 << 18 ? END_PROBES : 2) | 1;
  while (!is_prime(problem->period)) {
    problem->period += 2;
  }
}

// With every optional input.
static size_t bytes_per_element(const struct problem *base) {
  size_t bytes = base->types.output->bytes;
  for (size_t i = 0; i < base->op->input_count + base->op->optional_count; i++) {
    const operand *role = &base->op->inputs[i];
    const bool is_full = role->extent == EXTENT_FULL ||
                         (role->extent == EXTENT_BROADCAST && !role->is_constant_on_axis);
    bytes += is_full ? 2 * (role->type ? role->type : base->types.input)->bytes : 0;
  }
  return bytes;
}

static void add_large(planner *p, large_tensor tensor, const pattern *source,
                      struct placement placement) {
  shape *extents = &tensor.extents;
  while (!(tensor.use & THOROUGH) && extents->extent[0] > 1 &&
         shape_elements(extents) * bytes_per_element(p->base) > MOST_BYTES) {
    extents->extent[0] = extents->extent[0] / 2 | 1;
  }
  placement.threads = tensor.threads;
  planned *next = add_unsampled(p, tensor.use & THOROUGH ? DEPTH_THOROUGH : DEPTH_NATIVE, *extents,
                                extents->rank - 1 - tensor.from_last, source, placement);
  if (next) {
    next->is_huge = shape_elements(extents) > MOST_REMOTE_ELEMENTS;
    next->problem.twice = false;
    next->problem.assorted = true;
    repeat_lines(&next->problem);
    put_in_lockstep(tensor.threads ? next : NULL);
  }
}

// Each doubling of the size, since a kernel may have a path for each level of cache.
static void add_ladder(planner *p) {
  const pattern *plain = p->base->op->patterns;
  for (size_t size = 1 << 17, step = 0; size <= 1 << 21; size *= 2, step++) {
    const size_t side = (size_t)1 << (g_bit_storage(size) / 2);
    add_large(p, (large_tensor){matrix(size / side, side)}, plain,
              (struct placement){.in_place = step % 2});
    add_large(p, (large_tensor){matrix(size / 100 + 1, 101)}, any_pattern(p), any_placement(p));
    add_large(p, (large_tensor){matrix(5, size / 4 + 3)}, end_probe(p), any_placement(p));
    add_large(p, (large_tensor){matrix(size / 1000 | 1, 1000 + 48 * step), 4 + 6 * step}, plain,
              (struct placement){.in_place = step % 2});
    add_large(p, (large_tensor){matrix(1 + step % 3, size / (1 + step % 3) + 7), 3 + step * step},
              plain, (struct placement){0});
  }
}

static bool is_wanted(const planner *p, const large_tensor *tensor) {
  const struct problem *base = p->base;
  if (!(tensor->use & (base->op->along_axis ? ALONG_AXIS : ELEMENTWISE)) ||
      (tensor->from_last && base->op->last_axis_only)) {
    return false;
  }
  if (p->scope.large == FEW_LARGE && p->scope.one_in > 1) {
    return (tensor->use & FEWEST) && base->types.input == base->types.output;
  }
  return p->scope.large == ALL_LARGE ||
         (p->scope.large == FEW_LARGE && (tensor->use & (FEW | FEWEST)));
}

void add_large_tensors(planner *p) {
  if (p->scope.large == ALL_LARGE) {
    add_ladder(p);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(TENSORS); i++) {
    const large_tensor *tensor = &TENSORS[i];
    // In a long row, only the probe shows the loss of one term.
    const bool is_long = tensor->extents.extent[tensor->extents.rank - 1] > 1 << 16;
    if (is_wanted(p, tensor)) {
      add_large(p, *tensor, is_long && !tensor->from_last ? end_probe(p) : p->base->op->patterns,
                (struct placement){.in_place = (tensor->use & IN_PLACE) != 0});
    }
  }
}
