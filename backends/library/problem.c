#include "backends/library/problem.h"

#include <stdio.h>
#include <string.h>

#include "backends/ops/unary/functions.h"

DISPATCH(const kernel_table, TABLE)

// Each checks the parameters, and adds the inputs that they ask for to *inputs.
typedef bool params_check(const ulpb_problem *problem, uint32_t *inputs);

static bool is_scale(double value) {
  return is_f32(value) && (value >= FLT_MIN || value <= -FLT_MIN);
}

static bool is_post_op(const double *op) {
  return op[0] >= ULPB_POST_RELU && op[0] <= ULPB_POST_MIN && op[0] == (int)op[0] &&
         is_f32(op[1]) && is_f32(op[2]) && (op[0] != ULPB_POST_CLIP || op[1] <= op[2]);
}

static bool check_softmax_params(const ulpb_problem *problem, uint32_t *inputs) {
  const double *params = problem->params;
  if (!problem->param_count) {
    return true;
  }
  if (problem->param_count % 3 || !is_scale(params[ULPB_SRC_SCALE]) ||
      !is_scale(params[ULPB_DST_SCALE])) {
    return false;
  }
  for (size_t at = ULPB_FIRST_POST_OP; at < problem->param_count; at += 3) {
    if (!is_post_op(params + at)) {
      return false;
    }
    *inputs += params[at] >= ULPB_POST_PRELU;
  }
  const bool scales = problem->param_count > ULPB_FIRST_POST_OP || params[ULPB_SRC_SCALE] != 1 ||
                      params[ULPB_DST_SCALE] != 1;
  const double zeroes = params[ULPB_ZERO_MASKED_ROWS];
  return *inputs < MAX_OPERANDS && !(scales && problem->inputs[0]->type == ULPB_F64) &&
         (zeroes == 0 || (zeroes == 1 && strcmp(problem->op, "softmax") == 0));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a params_check
static bool check_quantized_params(const ulpb_problem *problem, uint32_t *inputs) {
  (void)inputs;
  return problem->param_count == 2 && is_gain(problem->params[ULPB_INPUT_SCALE]) &&
         is_gain(problem->params[ULPB_BETA]);
}

// The mask and the sink are there if they are given.
static bool check_attention_params(const ulpb_problem *problem, uint32_t *inputs) {
  *inputs = 1 + (problem->inputs[1] != NULL) + (problem->inputs[2] != NULL);
  return !problem->param_count ||
         (problem->param_count == 3 && are_attention_params(problem->params));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a params_check
static bool check_norm_params(const ulpb_problem *problem, uint32_t *inputs) {
  (void)inputs;
  return !problem->param_count ||
         (problem->param_count == 1 && is_epsilon(problem->params[ULPB_EPSILON]));
}

// A letter per operand. F has the full shape, and R one element to a row. The others broadcast: B
// in any way; W is weights along the axis; M, a mask, may also be f32; and so may S, a sink, which
// has one element to a row.
typedef struct {
  const char *op;
  const char *inputs, *outputs;
  params_check *check_params; // NULL if it takes none
  bool needs_last_axis;
  uint32_t f32_params; // so many are always passed, rounded to f32
  float defaults[3];   // for those
} signature;

#define NORM_SIGNATURE(name, letters)                                                              \
  {.op = (name),                                                                                   \
   .inputs = (letters),                                                                            \
   .outputs = "F",                                                                                 \
   .check_params = check_norm_params,                                                              \
   .needs_last_axis = true,                                                                        \
   .f32_params = 1,                                                                                \
   .defaults = {[ULPB_EPSILON] = 1e-5f}}

// Any operation that is not listed is binary.
static const signature SIGNATURES[] = {
    {.op = "softmax", .inputs = "F", .outputs = "F", .check_params = check_softmax_params},
    {.op = "log_softmax", .inputs = "F", .outputs = "F", .check_params = check_softmax_params},
    {.op = "softmax_backward", .inputs = "FF", .outputs = "F"},
    {.op = "log_softmax_backward", .inputs = "FF", .outputs = "F"},
    {.op = "quantized_softmax",
     .inputs = "F",
     .outputs = "F",
     .check_params = check_quantized_params},
    {.op = "attention_softmax",
     .inputs = "FMS",
     .outputs = "F",
     .check_params = check_attention_params,
     .needs_last_axis = true,
     .f32_params = 3,
     .defaults = {[ULPB_ATTENTION_SCALE] = 1}},
    {.op = "logsumexp", .inputs = "F", .outputs = "R"},
    NORM_SIGNATURE("rms_norm", "FW"),
    NORM_SIGNATURE("layer_norm", "FWW"),
    {.op = "rmax", .inputs = "F", .outputs = "R"},
    {.op = "raddstoreexpminusmax", .inputs = "FR", .outputs = "FR"},
#define UNARY_SIGNATURE(name, ...) {.op = #name, .inputs = "B", .outputs = "F"},
    UNARY_FUNCTIONS(UNARY_SIGNATURE)};

static signature signature_of(const char *op) {
  for (size_t i = 0; i < sizeof SIGNATURES / sizeof SIGNATURES[0]; i++) {
    if (strcmp(SIGNATURES[i].op, op) == 0) {
      return SIGNATURES[i];
    }
  }
  return (signature){.op = op, .inputs = "BB", .outputs = "F"};
}

static const ulpb_kernel *find_kernel(const ulpb_problem *problem) {
  static const char *const NAMES[] = {
      [ULPB_F64] = "f64", [ULPB_F32] = "f32", [ULPB_F16] = "f16", [ULPB_BF16] = "bf16",
      [ULPB_S32] = "s32", [ULPB_S16] = "s16", [ULPB_S8] = "s8",   [ULPB_U8] = "u8"};
  const uint32_t from = problem->inputs[0]->type;
  const uint32_t to = problem->outputs[0]->type;
  char types[sizeof "bf16:bf16"];
  snprintf(types, sizeof types, "%s%s%s", NAMES[from], from == to ? "" : ":",
           from == to ? "" : NAMES[to]);
  const kernel_table *table = CHOSEN(TABLE);
  for (const ulpb_kernel *kernel = table->kernels; kernel < table->kernels + table->count;
       kernel++) {
    if (strcmp(kernel->op, problem->op) == 0 && strcmp(kernel->types, types) == 0 &&
        strcmp(kernel->variant, problem->variant ? problem->variant : "default") == 0) {
      return kernel;
    }
  }
  return NULL;
}

// Counts the tensors, which must come before any NULL, and checks what each says of itself.
static ulpb_status count_tensors(const ulpb_tensor *const tensors[], size_t room, uint32_t *count) {
  for (size_t i = 0; i < room; i++) {
    if (!tensors[i]) {
      continue;
    }
    if (tensors[i]->size != sizeof(ulpb_tensor)) {
      return ULPB_ERROR_VERSION;
    }
    if (tensors[i]->type < ULPB_F64 || tensors[i]->type > ULPB_U8) {
      return ULPB_ERROR_KERNEL;
    }
    if ((*count)++ != i || tensors[i]->rank > ULPB_MAX_RANK) {
      return ULPB_ERROR_SHAPE;
    }
  }
  return *count ? ULPB_OK : ULPB_ERROR_SHAPE;
}

// Gives `tensor` the rank of `full`, and strides of 0 where it broadcasts. False if it cannot fit.
static bool fit_shape(ulpb_tensor *tensor, char letter, const ulpb_tensor *full, uint32_t axis) {
  const ulpb_tensor given = *tensor;
  const bool broadcasts = letter != 'F' && letter != 'R' && !given.block;
  if (given.rank > full->rank || (given.rank < full->rank && !broadcasts)) {
    return false;
  }
  const uint32_t missing = full->rank - given.rank;
  tensor->rank = full->rank;
  for (uint32_t dimension = 0; dimension < full->rank; dimension++) {
    const size_t extent = dimension < missing ? 1 : given.shape[dimension - missing];
    const size_t wanted = letter == 'R' && dimension == axis ? 1 : full->shape[dimension];
    const bool repeats = extent != wanted;
    const bool must_repeat = letter == (dimension == axis ? 'S' : 'W');
    if ((repeats && !broadcasts) || ((repeats || must_repeat) && extent != 1)) {
      return false;
    }
    tensor->shape[dimension] = wanted;
    tensor->stride[dimension] =
        repeats || dimension < missing ? 0 : given.stride[dimension - missing];
  }
  return true;
}

static bool is_dense(const ulpb_tensor *tensor) {
  size_t stride = 1;
  for (uint32_t dimension = tensor->rank; dimension-- > 0; stride *= tensor->shape[dimension]) {
    if (tensor->shape[dimension] > 1 && tensor->stride[dimension] != (ptrdiff_t)stride) {
      return false;
    }
  }
  return true;
}

// How many strides lie between a dimension's first index and its last.
static size_t steps_in(const ulpb_tensor *tensor, uint32_t dimension) {
  return (tensor->shape[dimension] - 1) / (dimension == 1 && tensor->block ? tensor->block : 1);
}

// For a tensor that is not empty. False if it is too large.
static bool measure(const ulpb_tensor *tensor, footprint *print) {
  const size_t width = type_bytes(tensor->type);
  const size_t most = PTRDIFF_MAX / sizeof(double);
  size_t span = tensor->block ? tensor->block : 1, below = 0, count = span;
  size_t unrepeated = span; // the count, without the dimensions whose stride is 0
  for (uint32_t dimension = 0; dimension < tensor->rank; dimension++) {
    const size_t steps = steps_in(tensor, dimension);
    const ptrdiff_t stride = tensor->stride[dimension];
    size_t reach = 0;
    if (stride == PTRDIFF_MIN || __builtin_mul_overflow(steps, magnitude(stride), &reach) ||
        reach > most - span || __builtin_mul_overflow(count, steps + 1, &count) || count > most) {
      return false;
    }
    span += reach;
    below += stride < 0 ? reach : 0;
    unrepeated *= stride ? steps + 1 : 1;
  }
  *print = (footprint){
      .below = below * width, .bytes = span * width, .width = width, .has_gaps = unrepeated < span};
  return true;
}

// Whether each stride steps over all that the smaller ones span, so that no two elements share an
// address. That holds for any slice or transposition of a dense tensor.
static bool has_nested_strides(const ulpb_tensor *tensor) {
  for (uint32_t outer = 0; outer < tensor->rank; outer++) {
    const size_t stride = magnitude(tensor->stride[outer]);
    size_t span = tensor->block ? tensor->block : 1;
    for (uint32_t inner = 0; inner < tensor->rank; inner++) {
      const size_t other = magnitude(tensor->stride[inner]);
      span += inner != outer && other <= stride ? steps_in(tensor, inner) * other : 0;
    }
    if (steps_in(tensor, outer) && stride < span) {
      return false;
    }
  }
  return true;
}

static bool lie_alike(const ulpb_tensor *a, const ulpb_tensor *b) {
  bool alike = type_bytes(a->type) == type_bytes(b->type) && a->block == b->block;
  for (uint32_t dimension = 0; dimension < a->rank; dimension++) {
    alike &= a->shape[dimension] == b->shape[dimension] &&
             (a->shape[dimension] == 1 || a->stride[dimension] == b->stride[dimension]);
  }
  return alike;
}

static ulpb_status check_layouts(checked_problem *checked) {
  const uint32_t flags = checked->kernel->claim->flags;
  for (size_t i = 0; i < checked->inputs + checked->outputs; i++) {
    const ulpb_tensor *tensor = &checked->tensors[i];
    footprint *print = &checked->footprints[i];
    if (tensor->block && (!(flags & ULPB_BLOCKED) || tensor->rank < 2 ||
                          (tensor->block != 8 && tensor->block != 16))) {
      return ULPB_ERROR_LAYOUT;
    }
    if (!measure(tensor, print)) {
      return ULPB_ERROR_SIZE;
    }
    if ((i >= checked->inputs && !has_nested_strides(tensor)) ||
        (!(flags & ULPB_STRIDED) && (!is_dense(tensor) || checked->axis + 1 < tensor->rank))) {
      return ULPB_ERROR_LAYOUT;
    }
    print->may_be_output =
        flags & ULPB_IN_PLACE && lie_alike(tensor, &checked->tensors[checked->inputs]);
  }
  return ULPB_OK;
}

// Inputs past those of the signature are the second tensors of post-ops.
static ulpb_status check_operand(const ulpb_problem *problem, signature operands, size_t i,
                                 checked_problem *checked) {
  const bool is_input = i < checked->inputs;
  const bool is_second = is_input && i >= strlen(operands.inputs);
  const size_t index = is_input ? i : i - checked->inputs;
  const ulpb_tensor *const *side = is_input ? problem->inputs : problem->outputs;
  const char *letter = is_second ? "B" : (is_input ? operands.inputs : operands.outputs) + index;
  const ulpb_tensor *full = operands.inputs[0] == 'B' ? problem->outputs[0] : problem->inputs[0];
  checked->tensors[i] = *side[index];
  const bool may_be_f32 = *letter == 'M' || *letter == 'S';
  if (side[index]->type != (is_second ? ULPB_F32 : side[0]->type) &&
      !(may_be_f32 && side[index]->type == ULPB_F32)) {
    return ULPB_ERROR_KERNEL;
  }
  if (is_second && side[index]->block) {
    return ULPB_ERROR_LAYOUT;
  }
  return fit_shape(&checked->tensors[i], *letter, full, checked->axis) ? ULPB_OK : ULPB_ERROR_SHAPE;
}

static ulpb_status check_shapes(const ulpb_problem *problem, signature operands,
                                checked_problem *checked) {
  const int32_t axes = problem->inputs[0]->rank ? (int32_t)problem->inputs[0]->rank : 1;
  if (operands.inputs[0] != 'B') {
    if (problem->axis < -axes || problem->axis >= axes ||
        (operands.needs_last_axis && problem->axis != -1 && problem->axis != axes - 1)) {
      return ULPB_ERROR_SHAPE;
    }
    checked->axis = (uint32_t)((problem->axis + axes) % axes);
  }
  ulpb_status status = ULPB_OK;
  for (size_t i = 0; status == ULPB_OK && i < checked->inputs + checked->outputs; i++) {
    status = check_operand(problem, operands, i, checked);
  }
  return status;
}

static bool is_empty(const ulpb_tensor *tensor) {
  bool empty = false;
  for (uint32_t dimension = 0; dimension < tensor->rank; dimension++) {
    empty |= tensor->shape[dimension] == 0;
  }
  return empty;
}

static void copy_params(const ulpb_problem *problem, signature operands, checked_problem *checked) {
  checked->param_count = operands.f32_params ? operands.f32_params : problem->param_count;
  for (size_t i = 0; i < checked->param_count; i++) {
    const double value = problem->param_count ? problem->params[i] : operands.defaults[i];
    checked->params[i] = operands.f32_params ? (float)value : value;
  }
}

static ulpb_status check_operands(const ulpb_problem *problem, checked_problem *checked) {
  const signature operands = signature_of(problem->op);
  uint32_t inputs = (uint32_t)strlen(operands.inputs);
  if (problem->param_count > MOST_PARAMS ||
      (operands.check_params ? !operands.check_params(problem, &inputs)
                             : problem->param_count > 0)) {
    return ULPB_ERROR_PARAMS;
  }
  copy_params(problem, operands, checked);
  if (checked->inputs != inputs || checked->outputs != strlen(operands.outputs)) {
    return ULPB_ERROR_SHAPE;
  }
  const ulpb_status status = check_shapes(problem, operands, checked);
  if (status != ULPB_OK) {
    return status;
  }
  checked->is_empty = is_empty(&checked->tensors[0]);
  if (checked->is_empty) { // an empty row has no maximum or sum to give
    return is_empty(&checked->tensors[inputs + checked->outputs - 1]) ? ULPB_OK : ULPB_ERROR_SHAPE;
  }
  return check_layouts(checked);
}

ulpb_status check_problem(const ulpb_problem *problem, checked_problem *checked) {
  *checked = (checked_problem){0};
  if (problem->size != sizeof *problem) {
    return ULPB_ERROR_VERSION;
  }
  if (!problem->op || (problem->param_count && !problem->params)) {
    return ULPB_ERROR_POINTER;
  }
  if (problem->threads > 1024 || (problem->threads > 1 && !problem->parallel_for)) {
    return ULPB_ERROR_THREADS;
  }
  ulpb_status status =
      count_tensors(problem->inputs, sizeof problem->inputs / sizeof(void *), &checked->inputs);
  if (status == ULPB_OK) {
    status = count_tensors(problem->outputs, sizeof problem->outputs / sizeof(void *),
                           &checked->outputs);
  }
  if (status != ULPB_OK) {
    return status;
  }
  checked->kernel = find_kernel(problem);
  return checked->kernel ? check_operands(problem, checked) : ULPB_ERROR_KERNEL;
}
