// PyTorch's CPU kernels, in their out= forms. Calls into at::cpu skip the dispatcher and autograd.
#include <ATen/Parallel.h>
#include <ATen/core/Reduction.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/_log_softmax_backward_data_cpu_dispatch.h>
#include <ATen/ops/_log_softmax_cpu_dispatch.h>
#include <ATen/ops/_softmax_backward_data_cpu_dispatch.h>
#include <ATen/ops/_softmax_cpu_dispatch.h>
#include <ATen/ops/add_cpu_dispatch.h>
#include <ATen/ops/div_cpu_dispatch.h>
#include <ATen/ops/eq_cpu_dispatch.h>
#include <ATen/ops/exp_cpu_dispatch.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/ge_cpu_dispatch.h>
#include <ATen/ops/gt_cpu_dispatch.h>
#include <ATen/ops/le_cpu_dispatch.h>
#include <ATen/ops/lt_cpu_dispatch.h>
#include <ATen/ops/maximum_cpu_dispatch.h>
#include <ATen/ops/minimum_cpu_dispatch.h>
#include <ATen/ops/mse_loss_cpu_dispatch.h>
#include <ATen/ops/mul_cpu_dispatch.h>
#include <ATen/ops/ne_cpu_dispatch.h>
#include <ATen/ops/pow_cpu_dispatch.h>
#include <ATen/ops/sub_cpu_dispatch.h>
#include <torch/csrc/api/include/torch/version.h>
#if TORCH_VERSION_MAJOR >= 2
#include <ATen/ops/_prelu_kernel_cpu_dispatch.h>
#endif

#include "backends/peers/adapter.h"

namespace {

struct Plan {
  peer_op op = OP_softmax;
  int64_t axis = 0;
  at::Tensor a, b, out;
} plan;

at::ScalarType scalar_type(uint32_t type) {
  switch (type) {
  case ULPB_F64:
    return at::kDouble;
  case ULPB_F32:
    return at::kFloat;
  case ULPB_F16:
    return at::kHalf;
  case ULPB_BF16:
    return at::kBFloat16;
  case ULPB_S32:
    return at::kInt;
  case ULPB_S16:
    return at::kShort;
  case ULPB_S8:
    return at::kChar;
  default:
    return at::kByte;
  }
}

at::Tensor wrap(const ulpb_tensor *tensor, at::ScalarType type) {
  const peer_view view = peer_view_of(tensor);
  return at::from_blob(tensor->data, at::IntArrayRef(view.shape, view.rank),
                       at::IntArrayRef(view.stride, view.rank), at::TensorOptions(type));
}

const at::Tensor &execute(at::Tensor &out, const at::Tensor &a, const at::Tensor &b) {
  namespace cpu = at::cpu;
  switch (plan.op) {
  case OP_softmax:
    return cpu::_softmax_out(out, a, plan.axis, false);
  case OP_log_softmax:
    return cpu::_log_softmax_out(out, a, plan.axis, false);
  case OP_softmax_backward:
    return cpu::_softmax_backward_data_out(out, b, a, plan.axis, a.scalar_type());
  case OP_log_softmax_backward:
    return cpu::_log_softmax_backward_data_out(out, b, a, plan.axis, a.scalar_type());
  case OP_exp:
    return cpu::exp_out(out, a);
  case OP_add:
    return cpu::add_out(out, a, b);
  case OP_sub:
    return cpu::sub_out(out, a, b);
  case OP_mul:
    return cpu::mul_out(out, a, b);
  case OP_div:
    return a.is_floating_point() ? cpu::div_out(out, a, b) : cpu::div_out(out, a, b, "floor");
  case OP_max:
    return cpu::maximum_out(out, a, b);
  case OP_min:
    return cpu::minimum_out(out, a, b);
  case OP_squared_diff:
    return cpu::mse_loss_out(out, a, b, at::Reduction::None);
#if TORCH_VERSION_MAJOR >= 2
  case OP_prelu:
    return out.copy_(cpu::_prelu_kernel(a, b)); // it has no out= form
#endif
  case OP_pow:
    return cpu::pow_out(out, a, b);
  case OP_equal:
    return cpu::eq_out(out, a, b);
  case OP_not_equal:
    return cpu::ne_out(out, a, b);
  case OP_greater:
    return cpu::gt_out(out, a, b);
  case OP_greater_equal:
    return cpu::ge_out(out, a, b);
  case OP_less:
    return cpu::lt_out(out, a, b);
  case OP_less_equal:
    return cpu::le_out(out, a, b);
  default:
    peer_fail("the table has no such operation");
  }
}

const ulpb_claim APART = PEER_CLAIM(ULPB_STRIDED, 0);
const ulpb_claim ELEMENTWISE = PEER_CLAIM(ULPB_STRIDED | ULPB_IN_PLACE, 0);

#define UNARY_ROWS(type) PEER_FORWARD_ROWS(type, APART), PEER_ROW(exp, type, ELEMENTWISE)
#define INTEGER_ROWS(type)                                                                         \
  PEER_ARITHMETIC_ROWS(type, ELEMENTWISE), PEER_COMPARISON_ROWS(type ":u8", APART)
#define FLOAT_ROWS(type)                                                                           \
  UNARY_ROWS(type), PEER_BACKWARD_ROWS(type, APART), INTEGER_ROWS(type),                           \
      PEER_ROW(div, type, ELEMENTWISE), PEER_ROW(pow, type, ELEMENTWISE),                          \
      PEER_ROW(squared_diff, type, ELEMENTWISE)

const ulpb_kernel ROWS[] = {
    UNARY_ROWS("f64"),
    FLOAT_ROWS("f32"),
    FLOAT_ROWS("f16"),
    UNARY_ROWS("bf16"),
    PEER_BACKWARD_ROWS("bf16", APART),
    INTEGER_ROWS("s32"),
    PEER_ROW(div, "s32", ELEMENTWISE),
    INTEGER_ROWS("s16"),
    PEER_COMPARISON_ROWS("s8:u8", APART),
    PEER_COMPARISON_ROWS("u8", APART),
#if TORCH_VERSION_MAJOR >= 2
    PEER_ROW(prelu, "f32", ELEMENTWISE),
    PEER_ROW(prelu, "f16", ELEMENTWISE),
#endif
};

} // namespace

const char *plan_open(peer_op op, const ulpb_call *call) {
  for (size_t i = 0; i <= call->input_count; i++) {
    if (peer_view_of(peer_operand(call, i)).reversed) {
      return "PyTorch has no negative strides";
    }
  }
  at::set_num_threads(static_cast<int>(call->threads));
  plan.op = op;
  plan.axis = call->axis;
  return nullptr;
}

void plan_bind(const ulpb_call *call) {
  const at::ScalarType type = scalar_type(call->inputs[0]->type);
  plan.a = wrap(call->inputs[0], type);
  plan.b = wrap(call->inputs[call->input_count - 1], type);
  // Comparisons are vectorised only where the output has the inputs' type, which bytes allow.
  const bool to_bool = peer_compares(plan.op) && at::elementSize(type) > 1;
  plan.out = wrap(call->outputs[0], to_bool ? at::kBool : type);
}

void plan_execute() {
  try {
    execute(plan.out, plan.a, plan.b);
  } catch (const c10::Error &error) {
    peer_fail(error.what_without_backtrace());
  }
}

void plan_close() { plan = Plan(); }

PEER_EXPORT(ROWS, "PyTorch " TORCH_VERSION);
