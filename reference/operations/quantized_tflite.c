// Everything is held in 64 bits, so that what would overflow 32 can be seen.
#include "reference/operations/quantized_tflite.h"

#include <math.h>

#include "reference/exponentials.h"

enum { TABLE_STEPS = TFLITE_TABLE_STEPS };

static int64_t two_to(int power) { return (int64_t)1 << power; }

// a b / 2^31, with ties upward.
static int64_t times(int64_t a, int64_t b) { return (a * b + two_to(30)) >> 31; }

// a / 2^power, with ties away from 0.
static int64_t halved(int64_t a, int power) {
  return (a + (a < 0 ? -1 : 1) * (two_to(power) / 2)) / two_to(power);
}

static int top_bit(int64_t a) { return 63 - __builtin_clzll((uint64_t)a); }

bool tflite_derive_constants(const element_type *input, double *params) {
  const double gain = params[ULPB_INPUT_SCALE] * params[ULPB_BETA];
  const bool wide = input->bytes == 2;
  const double real = wide ? gain / (10.0 / 65535) : fmin(gain * 0x1p26, INT32_MAX);
  int shift = 0;
  double multiplier = round(frexp(real, &shift) * 0x1p31);
  if (multiplier == 0x1p31) {
    multiplier /= 2;
    shift++;
  }
  params[TFLITE_MULTIPLIER] = shift < -31 ? 0 : multiplier;
  params[TFLITE_LEFT_SHIFT] = shift < -31 ? 0 : shift;
  params[TFLITE_DIFF_MIN] = wide ? 0 : -floor(ldexp(31, 26 - shift));
  return wide || real > 1;
}

// gemmlowp's e^a, from Q5.26 to Q0.31: a Taylor series about -1/8, then a factor for each bit of
// the whole quarters.
static int64_t gemmlowp_exp(int64_t a) {
  static const int64_t FACTORS[] = {1672461947, 1302514674, 790015084, 290630308,
                                    39332535,   720401,     242};
  const int64_t exp_of_minus_eighth = 1895147668;
  const int64_t third = 715827883;
  if (a == 0) {
    return INT32_MAX;
  }
  const int64_t quarters = (-a - 1) / two_to(24);
  const int64_t x = (a + quarters * two_to(24)) * 32 + two_to(28);
  const int64_t square = times(x, x);
  const int64_t higher = times(halved(times(square, square), 2) + times(square, x), third);
  int64_t result = exp_of_minus_eighth + times(exp_of_minus_eighth, x + halved(higher + square, 1));
  for (size_t bit = 0; bit < G_N_ELEMENTS(FACTORS); bit++) {
    result = quarters >> bit & 1 ? times(result, FACTORS[bit]) : result;
  }
  return result;
}

// gemmlowp's 1 / (2 half) for half in [1/2, 1), both Q0.31: Newton's method in Q2.29, from
// 48/17 - 32/17 half.
static int64_t gemmlowp_reciprocal(int64_t half) {
  int64_t x = 1515870810 + times(half, -1010580540);
  for (int step = 0; step < 3; step++) {
    x += 4 * times(x, two_to(29) - times(half, x));
  }
  return MIN(2 * x, INT32_MAX);
}

static bool softmax_of_bytes(const line *in, double peak, double *steps) {
  const double *params = in->params->value;
  int64_t known[256] = {0};
  int64_t sum = 0;
  for (size_t i = 0; i < in->length; i++) {
    const int64_t gap = (int64_t)(peak - in->input[0][i]);
    if (!known[gap] && (double)-gap >= params[TFLITE_DIFF_MIN]) {
      known[gap] = gemmlowp_exp(
          times(-gap * two_to((int)params[TFLITE_LEFT_SHIFT]), (int64_t)params[TFLITE_MULTIPLIER]));
    }
    sum += halved(known[gap], 12);
  }
  const int shift = top_bit(sum) - 19 + 31 - 8 * (int)in->types.output->bytes;
  if (sum > INT32_MAX || shift > 31) {
    return false;
  }
  const int64_t reciprocal = gemmlowp_reciprocal(sum << (30 - top_bit(sum)));
  for (size_t i = 0; i < in->length; i++) {
    steps[i] = (double)halved(times(reciprocal, known[(size_t)(peak - in->input[0][i])]), shift);
  }
  return true;
}

typedef struct {
  int64_t exp[TABLE_STEPS + 1], reciprocal[TABLE_STEPS + 1];
} tables;

static double one_over_one_plus(double x) { return 1 / (1 + x); }

// Q0.15 samples, each moved by half of the error that interpolation makes midway to the next.
// TensorFlow Lite Micro does this in f32, which changes two of the reciprocals by one step.
static void tabulate(double (*function)(double), double from, double to, int64_t *table) {
  const double step = (to - from) / TABLE_STEPS;
  for (int i = 0; i <= TABLE_STEPS; i++) {
    const double x = from + i * step;
    const double sample = round(32768 * function(x));
    const double midway = round((32768 * function(x + step) + sample) / 2);
    const double error = i < TABLE_STEPS ? midway - round(32768 * function(x + step / 2)) : 0;
    table[i] = (int64_t)fmin(sample - round(error / 2), INT16_MAX);
  }
}

static void *make_tables(void *memory) {
  tables *made = memory;
  tabulate(exp, -10, 0, made->exp);
  tabulate(one_over_one_plus, 0, 1, made->reciprocal);
  return made;
}

void tflite_tables(int16_t both[2][TABLE_STEPS + 1]) {
  tables made;
  make_tables(&made);
  for (size_t i = 0; i <= TABLE_STEPS; i++) {
    both[0][i] = (int16_t)made.exp[i];
    both[1][i] = (int16_t)made.reciprocal[i];
  }
}

// `place` counts 65536ths of the table's range.
static int64_t interpolate(const int64_t *table, int64_t place) {
  place = CLAMP(place, 0, UINT16_MAX);
  const int64_t *pair = table + place / 128;
  return pair[0] + (((pair[1] - pair[0]) * (place % 128) + 64) >> 7);
}

static bool softmax_of_halfwords(const line *in, double peak, double *steps) {
  static tables memory;
  static GOnce once = G_ONCE_INIT;
  const tables *table = g_once(&once, make_tables, &memory);
  const int left_shift = (int)in->params->value[TFLITE_LEFT_SHIFT];
  if (left_shift > 30) {
    return false;
  }
  int64_t sum = 0;
  for (size_t i = 0; i < in->length; i++) {
    const int64_t shifted = (int64_t)(in->input[0][i] - peak) * two_to(MAX(left_shift, 0));
    if (shifted < INT32_MIN) {
      return false;
    }
    const int64_t scaled =
        halved(times(shifted, (int64_t)in->params->value[TFLITE_MULTIPLIER]), MAX(-left_shift, 0));
    const int64_t term = interpolate(table->exp, UINT16_MAX + scaled);
    steps[i] = (double)term;
    sum += term;
  }
  if (sum > INT32_MAX) {
    return false;
  }
  const int64_t reciprocal =
      interpolate(table->reciprocal, halved(sum << (30 - top_bit(sum)), 14) - two_to(16));
  for (size_t i = 0; i < in->length; i++) {
    steps[i] = (double)halved((int64_t)steps[i] * reciprocal, top_bit(sum));
  }
  return true;
}

bool tflite_softmax(const line *in, double *steps) {
  const double peak = line_maximum(in->input[0], in->length);
  return (in->types.input->bytes == 1 ? softmax_of_bytes : softmax_of_halfwords)(in, peak, steps);
}
