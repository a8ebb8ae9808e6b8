// ONNX Runtime, through its C API: a model with fixed shapes, run with bound tensors.
#include <onnxruntime/core/session/onnxruntime_c_api.h>
#include <stdio.h>

#include "backends/layout/nest.h"
#include "backends/peers/onnx_model.h"

static const OrtApi *api;
static OrtEnv *environment;
static OrtMemoryInfo *memory;
static OrtRunOptions *run_options;
static char version[32];

static struct plan {
  struct onnx_ports ports;
  OrtSession *session;
  OrtIoBinding *binding;
} plan;

static void check(OrtStatus *status) {
  if (status) {
    peer_fail(api->GetErrorMessage(status));
  }
}

__attribute__((constructor)) static void start(void) {
  snprintf(version, sizeof version, "ONNX Runtime %s", OrtGetApiBase()->GetVersionString());
  api = OrtGetApiBase()->GetApi(ORT_API_VERSION);
  if (!api) {
    peer_fail("ONNX Runtime is older than its header");
  }
  check(api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "ulpbench", &environment));
  check(api->DisableTelemetryEvents(environment));
  check(api->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory));
  check(api->CreateRunOptions(&run_options));
}

// Its optimiser fuses the two steps of silu.
bool library_has(enum peer_op op) { return op == OP_logsumexp || peer_is_norm(op); }

const char *plan_open(const struct peer_recipe *recipe) {
  for (const struct peer_step *step = recipe->steps; step < recipe->steps + recipe->step_count;
       step++) {
    if (!peer_all_dense(step)) {
      return "ONNX Runtime takes only dense tensors";
    }
    if (step->op == OP_prelu &&
        peer_view_of(step->operands[0]).elements != peer_view_of(peer_output(step)).elements) {
      return "PRelu broadcasts only its slope";
    }
  }
  const onnx_message model = onnx_model(recipe, &plan.ports);
  OrtSessionOptions *options = NULL;
  check(api->CreateSessionOptions(&options));
  check(api->SetIntraOpNumThreads(options, (int)recipe->threads));
  check(api->SetSessionGraphOptimizationLevel(options, ORT_ENABLE_ALL));
  OrtStatus *status =
      api->CreateSessionFromArray(environment, model.bytes, model.length, options, &plan.session);
  api->ReleaseSessionOptions(options);
  if (status) {
    static char refusal[200];
    snprintf(refusal, sizeof refusal, "%s", api->GetErrorMessage(status));
    api->ReleaseStatus(status);
    return refusal;
  }
  check(api->CreateIoBinding(plan.session, &plan.binding));
  return NULL;
}

void plan_bind(const struct peer_recipe *recipe) {
  (void)recipe;
  for (size_t i = 0; i < plan.ports.count; i++) {
    const struct onnx_port *port = &plan.ports.all[i];
    OrtValue *value = NULL;
    check(api->CreateTensorWithDataAsOrtValue(
        memory, port->tensor->data, port->view.elements * type_bytes(port->tensor->type),
        port->view.shape, (size_t)port->view.rank, (ONNXTensorElementDataType)port->type, &value));
    check(i + 1 < plan.ports.count ? api->BindInput(plan.binding, port->name, value)
                                   : api->BindOutput(plan.binding, port->name, value));
    api->ReleaseValue(value); // the binding shares it
  }
}

void plan_execute(void) { check(api->RunWithBinding(plan.session, run_options, plan.binding)); }

void plan_close(void) {
  api->ReleaseIoBinding(plan.binding);
  api->ReleaseSession(plan.session);
  plan = (struct plan){0};
}

// Other axes and broadcasting count as strides.
static const ulpb_claim CLAIM = PEER_CLAIM(ULPB_STRIDED);

#define UNARY_ROWS(type)                                                                           \
  PEER_FORWARD_ROWS(type, CLAIM), PEER_FUNCTION_ROWS(type, CLAIM), PEER_ROW(silu, type, CLAIM)
#define INTEGER_ROWS(type) PEER_ARITHMETIC_ROWS(type, CLAIM), PEER_ORDER_ROWS(type ":u8", CLAIM)
#define FLOAT_ROWS(type)                                                                           \
  UNARY_ROWS(type), INTEGER_ROWS(type), PEER_ROW(div, type, CLAIM), PEER_ROW(pow, type, CLAIM),    \
      PEER_ROW(prelu, type, CLAIM), PEER_GELU_ROWS(type, CLAIM), PEER_NORM_ROWS(type, CLAIM),      \
      PEER_SUM_OF_EXP_ROWS(type, CLAIM), PEER_VARIANT(logsumexp, type, CLAIM, composed)

static const ulpb_kernel ROWS[] = {
    UNARY_ROWS("f64"),
    FLOAT_ROWS("f32"),
    FLOAT_ROWS("f16"),
    INTEGER_ROWS("s32"),
    PEER_ROW(add, "s16", CLAIM),
    PEER_ROW(sub, "s16", CLAIM),
    PEER_ROW(mul, "s16", CLAIM),
    PEER_ORDER_ROWS("s16:u8", CLAIM),
    PEER_ORDER_ROWS("s8:u8", CLAIM),
    PEER_ROW(quantized_softmax, "s8", CLAIM),
    PEER_ORDER_ROWS("u8", CLAIM),
    PEER_ROW(quantized_softmax, "u8", CLAIM),
};
PEER_EXPORT(ROWS, version);
