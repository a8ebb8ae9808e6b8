#include "reference/operations/user_function.h"

#include <float.h>

#include "reference/operations/binary.h"
#include "reference/operations/unary.h"

// MPFR takes microseconds, and generated inputs repeat, so its results are kept by their inputs.
enum { CACHE_BITS = 20 };

typedef struct {
  long double value;
  uint64_t inputs[2]; // complemented, so that an empty entry matches no float's double
} cache_entry;

typedef struct {
  mpfr_function in_mpfr;
  cache_entry *cache;
  GMutex lock;
} user_function;

static long double evaluate(const line *in, size_t index) {
  MPFR_DECL_INIT(truth, EXACT_BITS);
  exact_by_mpfr(truth, in, 0, index, NULL);
  const long double value = mpfr_get_ld(truth, MPFR_RNDZ);
  return value == 0 && !mpfr_zero_p(truth) ? copysignl(LDBL_MIN, value) : value;
}

static uint64_t key_of(double x) { return ~bits_of_double(isnan(x) ? NAN : x); }

static long double cached_value(const line *in, size_t index) {
  user_function *function = (user_function *)in->context;
  const uint64_t a = key_of(in->input[0][index]);
  const uint64_t b = key_of(function->in_mpfr.of_two ? in->input[1][index] : 0);
  const uint64_t golden = 0x9e3779b97f4a7c15u;
  const uint64_t hash = ((a ^ a >> 29) * golden + (b ^ b >> 29)) * golden;
  cache_entry *slot = &function->cache[hash >> (64 - CACHE_BITS)];
  __builtin_prefetch(slot);
  g_mutex_lock(&function->lock);
  cache_entry entry = *slot;
  g_mutex_unlock(&function->lock);
  if (entry.inputs[0] != a || entry.inputs[1] != b) {
    entry = (cache_entry){.value = evaluate(in, index), .inputs = {a, b}};
    g_mutex_lock(&function->lock);
    *slot = entry;
    g_mutex_unlock(&function->lock);
  }
  return entry.value;
}

static void estimate_long(const line *in, long double *const output[]) {
  for (size_t i = 0; i < in->length; i++) {
    output[0][i] = cached_value(in, i);
  }
}

// Rounding toward 0 keeps a value in its binade. The result is 0 or infinite only if the value is.
static double toward_zero(long double value) {
  if (value == 0 || !isfinite(value)) {
    return (double)value;
  }
  const long double size = CLAMP(fabsl(value), DBL_MIN, DBL_MAX);
  const double nearest = (double)size;
  return copysign(double_of_bits(bits_of_double(nearest) - (nearest > size)), (double)value);
}

static void estimate(const line *in, double *const output[]) {
  for (size_t i = 0; i < in->length; i++) {
    output[0][i] = toward_zero(cached_value(in, i));
  }
}

static const pattern *patterns_of_two(void) {
  GArray *list = g_array_new(TRUE, TRUE, sizeof(pattern));
  g_array_append_vals(list, BINARY_PATTERNS, (guint)pattern_count(BINARY_PATTERNS));
  for (const pattern *each = POW_PATTERNS; each->name; each++) {
    g_array_append_vals(list, each, !pattern_named(BINARY_PATTERNS, each->name));
  }
  return (const pattern *)g_array_free(list, FALSE);
}

// The first pattern stays within the domain.
static const pattern *timing_like_first(const pattern *patterns) {
  pattern *list = g_new0(pattern, 2);
  list[0] = patterns[0];
  list[0].name = "normal";
  list[0].is_timed = true;
  return list;
}

operation user_operation(const char *name, mpfr_function function) {
  user_function *context = g_new(user_function, 1);
  *context = (user_function){.in_mpfr = function, .cache = g_new0(cache_entry, 1 << CACHE_BITS)};
  operation op = function.of_two ? (operation){BINARY_FIELDS,
                                               .takes = one_float_type,
                                               .patterns = patterns_of_two(),
                                               .timing_patterns = POW_TIMING_PATTERNS,
                                               .exact = exact_by_mpfr,
                                               .textbook_ulp = 4}
                                 : (operation){0};
  op.name = name;
  op.context = context;
  op.estimate = estimate;
  op.estimate_long = estimate_long;
  op.has_slow_filter = true;
  if (function.of_one) {
    op = unary_completed(op);
    op.timing_patterns = timing_like_first(op.patterns);
  }
  return op;
}

bool operation_has_function(const operation *op, const void *function) {
  const mpfr_function *own = op->exact == exact_by_mpfr ? op->context : NULL;
  return own && ((const void *)own->of_one == function || (const void *)own->of_two == function);
}

const operation *operation_of_function(const void *function) {
  const operation *const *op = all_operations();
  while (*op && !operation_has_function(*op, function)) {
    op++;
  }
  return *op;
}
