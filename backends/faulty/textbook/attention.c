// attention_softmax and logsumexp as a textbook has them, in f32, on any strides.
#include "backends/faulty/textbook/sums.h"
#include "backends/faulty/textbook/variants.h"

static float peak_of(const float *w, size_t count, float peak) {
  for (size_t i = 0; i < count; i++) {
    peak = w[i] > peak || isnan(w[i]) ? w[i] : peak;
  }
  return peak;
}

static float capped(float w, float softcap, variant chosen) {
  if (softcap == 0) {
    return w;
  }
  if (chosen == tanh_by_quotient || chosen == attention_in_base_2) {
    const float power = expf(2 * w / softcap);
    return softcap * (chosen == tanh_by_quotient ? (power - 1) / (power + 1) : 1 - 2 / (power + 1));
  }
  return softcap * tanhf(w / softcap);
}

static float logit(const ulpb_call *call, float x, float mask, variant chosen) {
  const float scale = (float)call->params[ULPB_ATTENTION_SCALE];
  const float softcap = (float)call->params[ULPB_SOFTCAP];
  if (chosen == cap_after_mask) {
    return capped(scale * x + mask, softcap, chosen);
  }
  if (chosen == attention_rounds_once) {
    return softcap == 0 ? fmaf(scale, x, mask)
                        : (float)(softcap * tanh((double)scale * x / softcap)) + mask;
  }
  mask = chosen == finite_mask_as_infinite && mask <= -1e4f ? -INFINITY : mask;
  return capped(scale * x, softcap, chosen) +
         (chosen == mask_scaled && isfinite(mask) ? scale * mask : mask);
}

static size_t kept_columns(const ulpb_call *call, size_t line, variant chosen) {
  const ptrdiff_t k = (ptrdiff_t)extent_from_end(call->inputs[0], 0);
  const ptrdiff_t q = (ptrdiff_t)extent_from_end(call->inputs[0], 1);
  const ptrdiff_t i = (ptrdiff_t)line % (chosen == causal_across_heads ? PTRDIFF_MAX : q);
  const ptrdiff_t kept =
      i + 1 + (chosen == causal_top_left ? 0 : k - q) + (chosen == causal_off_by_one);
  return call->params[ULPB_CAUSAL] == 0 ? (size_t)k
                                        : at_most(kept < 0 ? 0 : (size_t)kept, (size_t)k);
}

// Returns how many of `w` count.
static size_t fill_logits(const ulpb_call *call, size_t line, variant chosen, float *w) {
  const size_t kept = kept_columns(call, line, chosen);
  const size_t count = chosen == causal_adds_infinity ? extent_from_end(call->inputs[0], 0) : kept;
  const row x = row_of(call, call->inputs[0], line);
  row mask = row_of(call, call->inputs[call->input_count > 1], line);
  mask.start = chosen == mask_of_first_row ? 0 : mask.start;
  for (size_t i = 0; i < count; i++) {
    w[i] = logit(call, load(x, i), call->input_count > 1 ? load(mask, i) : 0, chosen) +
           (i < kept ? 0 : -INFINITY);
  }
  return count;
}

static float online_total(const float *w, size_t count, float peak) {
  float highest = -INFINITY;
  float sum = 0;
  for (size_t i = 0; i < count; i++) {
    if (w[i] > highest) {
      sum *= expf(highest - w[i]);
      highest = w[i];
    }
    sum += w[i] == -INFINITY ? 0 : expf(w[i] - highest);
  }
  return sum * expf(highest - peak);
}

// Turns `w` into the terms, and returns their sum.
static double add_terms(float *w, size_t count, float peak, variant chosen) {
  const bool is_online = chosen == attention_online || chosen == logsumexp_online;
  const bool clobbers = chosen == attention_tail_clobbers || chosen == logsumexp_tail_clobbers;
  const bool in_base_2 = chosen == attention_in_base_2;
  double sum = is_online ? online_total(w, count, peak) : 0;
  for (size_t i = 0; i < count; i++) {
    const double term = chosen == attention_rounds_once ? exp((double)w[i] - peak)
                        : in_base_2                     ? exp2f((w[i] - peak) * (float)M_LOG2E)
                                                        : expf(w[i] - peak);
    sum += is_online ? 0 : term;
    w[i] = (float)term;
  }
  if (is_online || chosen == attention_rounds_once) {
    return sum;
  }
  return clobbers || in_base_2 ? sum_in_lanes(w, count, clobbers) : running_total(w, count);
}

void attention_softmax_line(const ulpb_call *call, size_t line, variant chosen, float *w) {
  const size_t count = fill_logits(call, line, chosen, w);
  float sink = call->input_count > 2 ? load(row_of(call, call->inputs[2], line), 0) : -INFINITY;
  sink *= chosen == sink_scaled && isfinite(sink) ? (float)call->params[ULPB_ATTENTION_SCALE] : 1;
  const float peak = peak_of(w, count, sink);
  const size_t sinks = chosen == sink_per_block ? count / (4 * (size_t)LANES) + 1 : 1;
  const double sum = add_terms(w, count, peak, chosen) + (double)sinks * exp((double)sink - peak);
  const bool is_masked = peak == -INFINITY && chosen != masked_row_gives_nan;
  const row y = row_of(call, call->outputs[0], line);
  for (size_t i = 0, length = extent_from_end(call->inputs[0], 0); i < length; i++) {
    const float value = i < count && !is_masked ? w[i] / (float)sum : 0;
    store(y, i, chosen == attention_truncates ? truncate_to_bf16(value) : value);
  }
}

void logsumexp_line(const ulpb_call *call, size_t line, variant chosen, float *w) {
  const row x = row_of(call, call->inputs[0], line);
  const size_t count = extent_from_end(x.tensor, x.tensor->rank - 1 - call->axis);
  for (size_t i = 0; i < count; i++) {
    w[i] = load(x, i);
  }
  float peak = peak_of(w, count, chosen == logsumexp_starts_at_zero ? 0 : -INFINITY);
  peak = chosen == logsumexp_unshifted || (isinf(peak) && chosen != logsumexp_plain) ? 0 : peak;
  const float y = peak + logf((float)add_terms(w, count, peak, chosen));
  store(row_of(call, call->outputs[0], line), 0,
        chosen == logsumexp_truncates ? truncate_to_bf16(y) : y);
}
