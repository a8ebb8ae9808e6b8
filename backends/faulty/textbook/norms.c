// rms_norm and layer_norm as a textbook has them, in f32, on any strides.
#include "backends/faulty/textbook/sums.h"
#include "backends/faulty/textbook/variants.h"

typedef struct {
  float count, mean;
  float squares; // the sum of squared deviations
} moments;

static moments merged(moments a, moments b) {
  const float count = a.count + b.count;
  const float delta = b.mean - a.mean;
  const float share = b.count / count;
  return a.count == 0
             ? b
             : (moments){.count = count,
                         .mean = a.mean + delta * share,
                         .squares = a.squares + b.squares + delta * delta * a.count * share};
}

static moments welford(const float *x, size_t n, size_t lanes) {
  moments all = {0};
  for (size_t lane = 0; lane < at_most(lanes, n); lane++) {
    moments own = {0};
    for (size_t i = lane; i < n; i += lanes) {
      const float delta = x[i] - own.mean;
      own.count++;
      own.mean += lanes > 1 ? delta * (1 / own.count) : delta / own.count;
      own.squares += delta * (x[i] - own.mean);
    }
    all = merged(all, own);
  }
  return all;
}

static float total_of(const float *terms, size_t n, variant chosen) {
  if (chosen == squares_in_f16) {
    float sum = 0;
    for (size_t i = 0; i < n; i++) {
      sum = sum + terms[i] > 65504 ? INFINITY : sum + terms[i];
    }
    return sum;
  }
  const bool clobbers = chosen == rms_tail_clobbers;
  return clobbers || chosen == rms_in_lanes || chosen == layer_in_lanes
             ? sum_in_lanes(terms, n, clobbers)
             : running_total(terms, n);
}

static moments moments_of(const float *x, size_t n, bool is_centred, variant chosen,
                          float *squares) {
  if (chosen == layer_welford || chosen == layer_welford_in_lanes) {
    return welford(x, n, chosen == layer_welford ? 1 : 2 * LANES);
  }
  const size_t body = n > LANES ? n - n % LANES : n;
  const bool is_one_pass = chosen == one_pass_variance || chosen == one_pass_clamped;
  moments all = {.count = (float)n};
  all.mean = is_centred ? total_of(x, chosen == mean_skips_tail ? body : n, chosen) / all.count : 0;
  for (size_t i = 0; i < n; i++) {
    const float deviation = is_one_pass ? x[i] : x[i] - all.mean;
    squares[i] = deviation * deviation;
  }
  all.squares = total_of(squares, chosen == squares_skip_tail ? body : n, chosen);
  if (chosen == padding_in_variance && n % LANES) {
    all.squares += (float)(LANES - n % LANES) * all.mean * all.mean;
  }
  return all;
}

static float scale_of(const ulpb_call *call, moments all, variant chosen) {
  const float epsilon = chosen == epsilon_fixed ? 1e-5f : (float)call->params[ULPB_EPSILON];
  float variance = all.squares / (all.count - (float)(chosen == sample_variance && all.count > 1));
  variance -= chosen == one_pass_variance || chosen == one_pass_clamped ? all.mean * all.mean : 0;
  variance = chosen == one_pass_clamped && variance < 0 ? 0 : variance;
  const float scale =
      1 / (chosen == epsilon_outside_root ? sqrtf(variance) + epsilon : sqrtf(variance + epsilon));
  return chosen == approximate_rsqrt ? keep_digits(scale, 14) : scale;
}

static float weighted(float x, float mean, float scale, float gamma, float beta, uint32_t type,
                      variant chosen) {
  switch (chosen) {
  case rms_in_lanes:
    return x * gamma * scale;
  case layer_in_lanes:
    return fmaf(x, scale * gamma, beta - mean * scale * gamma);
  case layer_welford_in_lanes:
    return (x * scale - mean * scale) * gamma + beta;
  case rms_rounds_z:
  case layer_rounds_z:
    return round_to(type, round_to(type, (x - mean) * scale) * gamma) + beta;
  case beta_before_gamma:
    return ((x - mean) * scale + beta) * gamma;
  case norm_truncates:
    return truncate_to_bf16((x - mean) * scale * gamma + beta);
  default:
    return (x - mean) * scale * gamma + beta;
  }
}

static void normalise_row(const ulpb_call *call, size_t line, variant chosen, float *x) {
  const size_t n = extent_from_end(call->inputs[0], 0);
  const bool is_centred = call->input_count > 2;
  const row input = row_of(call, call->inputs[0], line);
  const row gamma = row_of(call, call->inputs[1], 0);
  const row beta = row_of(call, call->inputs[call->input_count - 1], 0);
  const row y = row_of(call, call->outputs[0], line);
  for (size_t i = 0; i < n; i++) {
    x[i] = load(input, i);
  }
  const moments all = moments_of(x, n, is_centred, chosen, x + n);
  const float scale = scale_of(call, all, chosen);
  for (size_t i = 0; i < n; i++) {
    const size_t of_gamma = chosen == gamma_restarts_in_tail && i >= n - n % LANES ? i % LANES : i;
    store(y, i,
          weighted(x[i], all.mean, scale, load(gamma, of_gamma), is_centred ? load(beta, i) : 0,
                   y.tensor->type, chosen));
  }
}

void rms_norm_line(const ulpb_call *call, size_t line, variant chosen, float *room) {
  normalise_row(call, line, chosen, room);
}

void layer_norm_line(const ulpb_call *call, size_t line, variant chosen, float *room) {
  normalise_row(call, line, chosen, room);
}
