#include "backends/peers/recipe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/layout/nest.h"

enum { CACHE_LINE = 64 };

typedef const ulpb_tensor *operand;

// Its buffer has a spare cache line, for libraries that read past the end.
static operand new_tensor(struct peer_recipe *recipe, uint32_t type, struct peer_view view) {
  ulpb_tensor *tensor = &recipe->tensors[recipe->tensor_count++];
  *tensor = (ulpb_tensor){.size = sizeof *tensor, .type = type, .rank = (uint32_t)view.rank};
  size_t count = 1;
  for (int i = view.rank; i-- > 0; count *= tensor->shape[i]) {
    tensor->shape[i] = (size_t)view.shape[i];
    tensor->stride[i] = (ptrdiff_t)count;
  }
  const size_t bytes = (count * type_bytes(type) / CACHE_LINE + 2) * CACHE_LINE;
  tensor->data = aligned_alloc(CACHE_LINE, bytes);
  if (!tensor->data) {
    peer_fail("out of memory");
  }
  memset(tensor->data, 0, bytes);
  return tensor;
}

static operand new_per_line(struct peer_recipe *recipe, operand like, uint32_t axis) {
  struct peer_view view = peer_view_of(like);
  view.shape[axis] = 1;
  return new_tensor(recipe, like->type, view);
}

// Keeps only the last `kept` dimensions of `like`, and broadcasts along the others.
static operand new_broadcast(struct peer_recipe *recipe, operand like, int kept) {
  struct peer_view view = peer_view_of(like);
  for (int i = 0; i + kept < view.rank; i++) {
    view.shape[i] = 1;
  }
  return new_tensor(recipe, like->type, view);
}

static void set_element(operand tensor, size_t index, float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  switch (tensor->type) {
  case ULPB_F16:
    ((_Float16 *)tensor->data)[index] = (_Float16)value;
    break;
  case ULPB_BF16:
    ((uint16_t *)tensor->data)[index] = (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    break;
  default:
    ((float *)tensor->data)[index] = value;
  }
}

static operand constant(struct peer_recipe *recipe, operand like, double value) {
  operand tensor = new_broadcast(recipe, like, 0);
  set_element(tensor, 0, (float)value);
  return tensor;
}

// 0 where a row sees a column, and -inf where it does not.
static operand causal_mask(struct peer_recipe *recipe, operand like) {
  operand mask = new_broadcast(recipe, like, 2);
  const size_t columns = mask->shape[mask->rank - 1];
  const size_t rows = element_count(mask) / columns;
  for (size_t i = 0; i < rows * columns; i++) {
    set_element(mask, i, i % columns + rows > i / columns + columns ? -INFINITY : 0);
  }
  return mask;
}

// These add a step and return its output.

static operand add_step(struct peer_recipe *recipe, struct peer_step step) {
  recipe->steps[recipe->step_count++] = step;
  return peer_output(&step);
}

static operand along(struct peer_recipe *recipe, enum peer_op op, uint32_t axis, operand a,
                     operand out) {
  return add_step(
      recipe, (struct peer_step){.op = op, .axis = axis, .input_count = 1, .operands = {a, out}});
}

static operand unary(struct peer_recipe *recipe, enum peer_op op, operand a, operand out) {
  return along(recipe, op, 0, a, out);
}

static operand binary(struct peer_recipe *recipe, enum peer_op op, operand a, operand b,
                      operand out) {
  return add_step(recipe, (struct peer_step){.op = op, .input_count = 2, .operands = {a, b, out}});
}

static operand reduce(struct peer_recipe *recipe, enum peer_op op, uint32_t axis, operand a) {
  return along(recipe, op, axis, a, new_per_line(recipe, a, axis));
}

static operand scale(struct peer_recipe *recipe, double factor, operand a, operand out) {
  if (factor == 1) {
    return a;
  }
  return library_has(OP_scale) ? add_step(recipe, (struct peer_step){.op = OP_scale,
                                                                     .input_count = 1,
                                                                     .operands = {a, out},
                                                                     .params = {factor}})
                               : binary(recipe, OP_mul, a, constant(recipe, a, factor), out);
}

static operand scaled_add(struct peer_recipe *recipe, double factor, operand a, operand b,
                          operand out) {
  return factor != 1 && library_has(OP_scaled_add)
             ? add_step(recipe, (struct peer_step){.op = OP_scaled_add,
                                                   .input_count = 2,
                                                   .operands = {a, b, out},
                                                   .params = {factor}})
             : binary(recipe, OP_add, scale(recipe, factor, a, out), b, out);
}

static operand exp_of_difference(struct peer_recipe *recipe, operand a, operand b, operand out) {
  return unary(recipe, OP_exp, binary(recipe, OP_sub, a, b, out), out);
}

static void compose_silu(struct peer_recipe *recipe, const struct peer_step *whole) {
  operand x = whole->operands[0];
  operand y = peer_output(whole);
  binary(recipe, OP_mul, unary(recipe, OP_sigmoid, x, y), x, y);
}

static void compose_logsumexp(struct peer_recipe *recipe, const struct peer_step *whole) {
  operand x = whole->operands[0];
  operand y = peer_output(whole);
  operand max = reduce(recipe, OP_reduce_max, whole->axis, x);
  operand terms = exp_of_difference(recipe, x, max, new_tensor(recipe, x->type, peer_view_of(x)));
  along(recipe, OP_reduce_sum, whole->axis, terms, y);
  binary(recipe, OP_add, unary(recipe, OP_log, y, y), max, y);
}

// layer_norm is rms_norm of x less its mean, plus beta.
static void compose_norm(struct peer_recipe *recipe, const struct peer_step *whole) {
  const bool centres = whole->op == OP_layer_norm;
  operand x = whole->operands[0];
  operand y = peer_output(whole);
  x = centres ? binary(recipe, OP_sub, x, reduce(recipe, OP_reduce_mean, whole->axis, x), y) : x;
  operand factor = reduce(recipe, OP_reduce_mean_square, whole->axis, x);
  binary(recipe, OP_add, factor, constant(recipe, x, whole->params[ULPB_EPSILON]), factor);
  binary(recipe, OP_mul, x, unary(recipe, OP_rsqrt, factor, factor), y);
  binary(recipe, OP_mul, y, whole->operands[1], y);
  if (centres) {
    binary(recipe, OP_add, y, whole->operands[2], y);
  }
}

// Scales, caps and masks x into y. Returns x itself if there is nothing to do.
static operand attention_logits(struct peer_recipe *recipe, const struct peer_step *whole) {
  operand w = whole->operands[0];
  operand y = peer_output(whole);
  double factor = whole->params[ULPB_ATTENTION_SCALE];
  const double cap = whole->params[ULPB_SOFTCAP];
  if (cap != 0) {
    w = unary(recipe, OP_tanh, scale(recipe, factor / cap, w, y), y);
    factor = cap;
  }
  if (whole->input_count > 1) {
    w = scaled_add(recipe, factor, w, whole->operands[1], y);
    factor = 1;
  }
  // A single query sees every key.
  const bool drops = whole->params[ULPB_CAUSAL] != 0 && y->rank > 1 && y->shape[y->rank - 2] > 1;
  return drops ? scaled_add(recipe, factor, w, causal_mask(recipe, y), y)
               : scale(recipe, factor, w, y);
}

static void compose_attention(struct peer_recipe *recipe, const struct peer_step *whole) {
  operand w = attention_logits(recipe, whole);
  operand y = peer_output(whole);
  if (whole->input_count < 3) {
    along(recipe, OP_softmax, whole->axis, w, y);
    return;
  }
  operand sink = whole->operands[2];
  operand max = reduce(recipe, OP_reduce_max, whole->axis, w);
  binary(recipe, OP_max, max, sink, max);
  operand sum = reduce(recipe, OP_reduce_sum, whole->axis, exp_of_difference(recipe, w, max, y));
  operand sunk = exp_of_difference(recipe, sink, max, new_per_line(recipe, y, whole->axis));
  binary(recipe, OP_div, y, binary(recipe, OP_add, sum, sunk, sum), y);
}

static void compose(struct peer_recipe *recipe, const struct peer_step *whole, enum peer_way way) {
  static void (*const COMPOSERS[PEER_OP_COUNT])(struct peer_recipe *, const struct peer_step *) = {
      [OP_silu] = compose_silu,
      [OP_logsumexp] = compose_logsumexp,
      [OP_rms_norm] = compose_norm,
      [OP_layer_norm] = compose_norm,
      [OP_attention_softmax] = compose_attention};
  if (COMPOSERS[whole->op] && (way == WAY_composed || !library_has(whole->op))) {
    COMPOSERS[whole->op](recipe, whole);
  } else {
    add_step(recipe, *whole);
  }
}

static void widen(struct peer_recipe *recipe, const struct peer_step *whole) {
  struct peer_step wide = *whole;
  for (size_t i = 0; i < whole->input_count; i++) {
    operand input = whole->operands[i];
    if (input->type != ULPB_F32) {
      wide.operands[i] =
          unary(recipe, OP_convert, input, new_tensor(recipe, ULPB_F32, peer_view_of(input)));
    }
  }
  // silu reads x again after it has written y, and logsumexp's y is smaller.
  const bool apart = whole->op == OP_silu || whole->op == OP_logsumexp;
  wide.operands[whole->input_count] =
      apart ? new_tensor(recipe, ULPB_F32, peer_view_of(peer_output(whole))) : wide.operands[0];
  compose(recipe, &wide, WAY_default);
  unary(recipe, OP_convert, peer_output(&wide), peer_output(whole));
}

const char *recipe_write(struct peer_recipe *recipe, const struct peer_step *whole,
                         enum peer_way way) {
  struct peer_step own = *whole;
  recipe->operand_count = recipe->tensor_count = whole->input_count + 1;
  for (size_t i = 0; i < recipe->operand_count; i++) {
    recipe->tensors[i] = *whole->operands[i];
    own.operands[i] = &recipe->tensors[i];
  }
  if (way == WAY_widened) {
    widen(recipe, &own);
  } else {
    compose(recipe, &own, way);
  }
  return recipe->steps[0].op == whole->op || peer_view_of(peer_output(whole)).dense
             ? NULL
             : "a composition of operators needs a dense output";
}

void recipe_clear(struct peer_recipe *recipe) {
  for (size_t i = recipe->operand_count; i < recipe->tensor_count; i++) {
    free(recipe->tensors[i].data);
  }
  *recipe = (struct peer_recipe){0};
}
