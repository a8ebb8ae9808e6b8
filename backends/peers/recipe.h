// A problem as a library's operators: its own for the whole, or else several in turn.
#pragma once

#include "backends/peers/step.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(performance-enum-size): C11 cannot name a base type
enum peer_way {
  WAY_default,  // the library's own operator, if it has one
  WAY_composed, // simpler operators, even so
  WAY_widened,  // the default way in f32, between conversions
};

enum { PEER_MOST_STEPS = 20, PEER_MOST_TENSORS = 20 };
// NOLINTEND(performance-enum-size)

// Steps work in place where they can. An operand that no earlier step wrote is one of the problem's
// inputs, or a constant.
struct peer_recipe {
  uint32_t threads;
  size_t step_count;
  struct peer_step steps[PEER_MOST_STEPS];

  // The problem's inputs and its output come first. The recipe owns the data of the rest.
  size_t operand_count, tensor_count;
  ulpb_tensor tensors[PEER_MOST_TENSORS];
};

// Each adapter defines it. It is asked only about operators that simpler ones can replace.
bool library_has(enum peer_op op);

// `recipe` starts empty, and `whole` has no empty tensor. Returns NULL, or why there is no recipe.
const char *recipe_write(struct peer_recipe *recipe, const struct peer_step *whole,
                         enum peer_way way);
void recipe_clear(struct peer_recipe *recipe);

#ifdef __cplusplus
}
#endif
