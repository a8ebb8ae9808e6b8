// PyTorch's CPU kernels, in their out= forms. Calls into at::cpu skip the dispatcher and autograd.
#include <ATen/Parallel.h>
#include <ATen/core/Reduction.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/_log_softmax_backward_data_cpu_dispatch.h>
#include <ATen/ops/_log_softmax_cpu_dispatch.h>
#include <ATen/ops/_softmax_backward_data_cpu_dispatch.h>
#include <ATen/ops/_softmax_cpu_dispatch.h>
#include <ATen/ops/add_cpu_dispatch.h>
#include <ATen/ops/amax_cpu_dispatch.h>
#include <ATen/ops/div_cpu_dispatch.h>
#include <ATen/ops/eq_cpu_dispatch.h>
#include <ATen/ops/exp_cpu_dispatch.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/ge_cpu_dispatch.h>
#include <ATen/ops/gelu_cpu_dispatch.h>
#include <ATen/ops/gt_cpu_dispatch.h>
#include <ATen/ops/le_cpu_dispatch.h>
#include <ATen/ops/linalg_vector_norm_cpu_dispatch.h>
#include <ATen/ops/log_cpu_dispatch.h>
#include <ATen/ops/logsumexp_ops.h>
#include <ATen/ops/lt_cpu_dispatch.h>
#include <ATen/ops/maximum_cpu_dispatch.h>
#include <ATen/ops/mean_cpu_dispatch.h>
#include <ATen/ops/minimum_cpu_dispatch.h>
#include <ATen/ops/mse_loss_cpu_dispatch.h>
#include <ATen/ops/mul_cpu_dispatch.h>
#include <ATen/ops/ne_cpu_dispatch.h>
#include <ATen/ops/pow_cpu_dispatch.h>
#include <ATen/ops/rsqrt_cpu_dispatch.h>
#include <ATen/ops/sigmoid_cpu_dispatch.h>
#include <ATen/ops/silu_cpu_dispatch.h>
#include <ATen/ops/sub_cpu_dispatch.h>
#include <ATen/ops/sum_cpu_dispatch.h>
#include <ATen/ops/tanh_cpu_dispatch.h>
#include <torch/csrc/api/include/torch/version.h>
#if TORCH_VERSION_MAJOR >= 2
#include <ATen/ops/_prelu_kernel_cpu_dispatch.h>
#endif

// The out= form of layer_norm allocates and copies, so its kernel is called directly. PyTorch's
// header must then know which instruction sets the library was built for.
#if TORCH_VERSION_MAJOR >= 2 && defined(__x86_64__)
#define HAS_NORMS 1
#define HAVE_AVX2_CPU_DEFINITION
#define HAVE_AVX512_CPU_DEFINITION
#include <ATen/native/layer_norm.h>
#include <ATen/ops/rms_norm.h>
#else
#define HAS_NORMS 0
#endif

#include <cmath>
#include <vector>

#include "backends/peers/adapter.h"

namespace {

struct Stage {
  const peer_step *step;
  at::Tensor a, b, c, out; // b and c are the last input, if there are fewer
};

std::vector<Stage> plan;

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

namespace cpu = at::cpu;

// The norm is the only sum of squares that takes one pass.
const at::Tensor &mean_square(at::Tensor &out, const at::Tensor &a, int64_t axis) {
  cpu::linalg_vector_norm_out(out, a, 2, axis, true);
  out.div_(std::sqrt(static_cast<double>(a.size(axis))));
  return cpu::mul_out(out, out, out);
}

const at::Tensor &execute(Stage &stage) {
  auto &[step, a, b, c, out] = stage;
  const int64_t axis = step->axis;
  switch (step->op) {
  case OP_softmax:
    return cpu::_softmax_out(out, a, axis, false);
  case OP_log_softmax:
    return cpu::_log_softmax_out(out, a, axis, false);
  case OP_softmax_backward:
    return cpu::_softmax_backward_data_out(out, b, a, axis, a.scalar_type());
  case OP_log_softmax_backward:
    return cpu::_log_softmax_backward_data_out(out, b, a, axis, a.scalar_type());
  case OP_exp:
    return cpu::exp_out(out, a);
  case OP_log:
    return cpu::log_out(out, a);
  case OP_tanh:
    return cpu::tanh_out(out, a);
  case OP_sigmoid:
    return cpu::sigmoid_out(out, a);
  case OP_silu:
    return cpu::silu_out(out, a);
  case OP_gelu:
    return cpu::gelu_out(out, a);
  case OP_rsqrt:
    return cpu::rsqrt_out(out, a);
  case OP_gelu_tanh:
    return cpu::gelu_out(out, a, "tanh");
  case OP_logsumexp:
    return at::_ops::logsumexp_out::call(a, axis, true, out);
#if HAS_NORMS
  case OP_rms_norm: // it has no out= form
    return out.copy_(at::rms_norm(a, b.sizes(), b, step->params[ULPB_EPSILON]));
  case OP_layer_norm:
    at::native::LayerNormKernel(at::kCPU, a, b, c, a.numel() / b.numel(), b.numel(),
                                step->params[ULPB_EPSILON], &out, nullptr, nullptr);
    return out;
#endif
  case OP_reduce_max:
    return cpu::amax_out(out, a, axis, true);
  case OP_reduce_sum:
    return cpu::sum_out(out, a, axis, true);
  case OP_reduce_mean:
    return cpu::mean_out(out, a, axis, true);
  case OP_reduce_mean_square:
    return mean_square(out, a, axis);
  case OP_scaled_add:
    return cpu::add_out(out, b, a, step->params[0]);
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

// A norm's weights have one dimension.
at::Tensor wrap_input(const peer_step *step, size_t index) {
  const ulpb_tensor *tensor = step->operands[std::min(index, step->input_count - 1)];
  const at::Tensor input = wrap(tensor, scalar_type(tensor->type));
  return index && peer_is_norm(step->op) ? input.view(-1) : input;
}

const ulpb_claim APART = PEER_CLAIM(ULPB_STRIDED);
const ulpb_claim ELEMENTWISE = PEER_CLAIM(ULPB_STRIDED | ULPB_IN_PLACE);

#define UNARY_ROWS(type)                                                                           \
  PEER_FORWARD_ROWS(type, APART), PEER_FUNCTION_ROWS(type, ELEMENTWISE),                           \
      PEER_ROW(silu, type, ELEMENTWISE), PEER_GELU_ROWS(type, ELEMENTWISE)
#define REDUCING_ROWS(type)                                                                        \
  PEER_NORM_ROWS(type, APART), PEER_SUM_OF_EXP_ROWS(type, APART),                                  \
      PEER_VARIANT(rms_norm, type, APART, composed),                                               \
      PEER_VARIANT(logsumexp, type, APART, composed)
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
    REDUCING_ROWS("f32"),
    REDUCING_ROWS("f16"),
    REDUCING_ROWS("bf16"),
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

bool library_has(peer_op op) {
  return peer_is_norm(op) ? HAS_NORMS : op != OP_attention_softmax && op != OP_scale;
}

const char *plan_open(const peer_recipe *recipe) {
  for (size_t i = 0; i < recipe->operand_count; i++) {
    if (peer_view_of(&recipe->tensors[i]).reversed) {
      return "PyTorch has no negative strides";
    }
  }
  if (recipe->steps[0].op == OP_layer_norm && !peer_all_dense(&recipe->steps[0])) {
    return "PyTorch's kernel for layer_norm takes only dense tensors";
  }
  at::set_num_threads(static_cast<int>(recipe->threads));
  return nullptr;
}

void plan_bind(const peer_recipe *recipe) {
  plan.clear();
  for (const peer_step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
    const at::ScalarType type = scalar_type(step->operands[0]->type);
    // Comparisons are vectorised only where the output has the inputs' type, which bytes allow.
    const at::ScalarType truth = at::elementSize(type) > 1 ? at::kBool : type;
    const ulpb_tensor *output = peer_output(step);
    plan.push_back({step, wrap_input(step, 0), wrap_input(step, 1), wrap_input(step, 2),
                    wrap(output, peer_compares(step->op) ? truth : scalar_type(output->type))});
  }
}

void plan_execute() {
  try {
    for (Stage &stage : plan) {
      execute(stage);
    }
  } catch (const c10::Error &error) {
    peer_fail(error.what_without_backtrace());
  }
}

void plan_close() { plan.clear(); }

PEER_EXPORT(ROWS, "PyTorch " TORCH_VERSION);
