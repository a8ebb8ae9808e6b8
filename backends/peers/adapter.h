// For a library that makes a plan and then executes it. The plan outlives repeated calls of
// `prepare`, and is bound to the data once, so that only the execution is timed.
#pragma once

#include "backends/peers/recipe.h"
#include "backends/peers/rows.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each adapter defines these four, over the one plan that it holds. The recipe outlives the plan.
const char *plan_open(const struct peer_recipe *recipe); // NULL, or why it refuses
void plan_bind(const struct peer_recipe *recipe);        // whenever the data have moved
void plan_execute(void);
void plan_close(void); // also after a refusal, and before the first plan

#define PEER_WAYS(X, name) X(name, default) X(name, composed) X(name, widened)
#define PEER_DECLARE_PREPARE(name, way)                                                            \
  const char *peer_prepare_##name##_##way(const ulpb_call *, size_t *);
#define PEER_DECLARE_PREPARES(name) PEER_WAYS(PEER_DECLARE_PREPARE, name)
PEER_OPERATIONS(PEER_DECLARE_PREPARES)
void peer_run(const ulpb_call *call);

#define PEER_VARIANT(op, types, claim, way)                                                        \
  {#op, types, #way, NULL, &(claim), peer_run, peer_prepare_##op##_##way}
#define PEER_ROW(op, types, claim) PEER_VARIANT(op, types, claim, default)

// All comparisons but not_equal, which ONNX lacks.
#define PEER_ORDER_ROWS(types, claim)                                                              \
  PEER_ROW(equal, types, claim), PEER_ROW(greater, types, claim),                                  \
      PEER_ROW(greater_equal, types, claim), PEER_ROW(less, types, claim),                         \
      PEER_ROW(less_equal, types, claim)
#define PEER_COMPARISON_ROWS(types, claim)                                                         \
  PEER_ORDER_ROWS(types, claim), PEER_ROW(not_equal, types, claim)
#define PEER_ARITHMETIC_ROWS(type, claim)                                                          \
  PEER_ROW(add, type, claim), PEER_ROW(sub, type, claim), PEER_ROW(mul, type, claim),              \
      PEER_ROW(max, type, claim), PEER_ROW(min, type, claim)
#define PEER_FORWARD_ROWS(types, claim)                                                            \
  PEER_ROW(softmax, types, claim), PEER_ROW(log_softmax, types, claim)
#define PEER_BACKWARD_ROWS(type, claim)                                                            \
  PEER_ROW(softmax_backward, type, claim), PEER_ROW(log_softmax_backward, type, claim)
#define PEER_FUNCTION_ROWS(type, claim)                                                            \
  PEER_ROW(exp, type, claim), PEER_ROW(log, type, claim), PEER_ROW(tanh, type, claim),             \
      PEER_ROW(sigmoid, type, claim)
#define PEER_GELU_ROWS(type, claim) PEER_ROW(gelu, type, claim), PEER_ROW(gelu_tanh, type, claim)
#define PEER_NORM_ROWS(type, claim)                                                                \
  PEER_ROW(rms_norm, type, claim), PEER_ROW(layer_norm, type, claim)
#define PEER_SUM_OF_EXP_ROWS(type, claim)                                                          \
  PEER_ROW(logsumexp, type, claim), PEER_ROW(attention_softmax, type, claim)

#ifdef __cplusplus
}
#endif
