// The text of softmax's parameters.
#include <float.h>
#include <math.h>

#include "reference/operations/epilogue.h"
#include "reference/parameters.h"

enum { SRC_SCALE, DST_SCALE, POST, MASKED_ROWS };

const char *const SOFTMAX_PARAMS[] = {"src_scale", "dst_scale", "post", "masked_rows", NULL};
const char *const LOG_SOFTMAX_PARAMS[] = {"src_scale", "dst_scale", "post", NULL};

static const struct {
  const char *name;
  size_t least_numbers, most_numbers;
  double alpha; // if not given
} POST_OPS[] = {
    [ULPB_POST_RELU] = {"relu", 0, 1, 0},   [ULPB_POST_LINEAR] = {"linear", 1, 2, 1},
    [ULPB_POST_CLIP] = {"clip", 2, 2, 0},   [ULPB_POST_EXP] = {"exp", 0, 0, 0},
    [ULPB_POST_LOG] = {"log", 0, 0, 0},     [ULPB_POST_SUM] = {"sum", 0, 1, 1},
    [ULPB_POST_PRELU] = {"prelu", 0, 0, 0}, [ULPB_POST_ADD] = {"add", 0, 0, 0},
    [ULPB_POST_SUB] = {"sub", 0, 0, 0},     [ULPB_POST_MUL] = {"mul", 0, 0, 0},
    [ULPB_POST_DIV] = {"div", 0, 0, 0},     [ULPB_POST_MAX] = {"max", 0, 0, 0},
    [ULPB_POST_MIN] = {"min", 0, 0, 0},
};

enum { MOST_SECOND_TENSORS = MAX_INPUTS - 2 };

static double modest(const draw *at) { return copysign(0.25 + 2 * at->uniform, at->normal); }
static double counts(const draw *at) { return round(8 * at->normal); }
static const pattern OPERAND_PATTERNS[] = {
    PATTERN(modest, INPUTS_ORDINARY), PATTERN(counts, INPUTS_ORDINARY), {0}};

static char *parse_post_op(const char *text, parameters *result) {
  static const char *const SECOND_NAMES[] = {"post0", "post1", "post2", "post3"};
  g_auto(GStrv) parts = g_strsplit(*text ? text : " ", ":", -1);
  size_t kind = ULPB_POST_RELU;
  while (kind < G_N_ELEMENTS(POST_OPS) &&
         g_ascii_strcasecmp(POST_OPS[kind].name, g_strstrip(parts[0])) != 0) {
    kind++;
  }
  if (kind == G_N_ELEMENTS(POST_OPS)) {
    return g_strdup_printf("unknown post-op '%s'; there are relu, linear, clip, exp, log, sum, "
                           "prelu, add, sub, mul, div, max, min",
                           parts[0]);
  }
  if (result->count + 3 > MAX_PARAMS ||
      (kind >= ULPB_POST_PRELU && result->input_count == MOST_SECOND_TENSORS)) {
    return g_strdup("a chain has at most 8 post-ops, 4 of them with a second tensor");
  }
  double *step = memcpy(result->value + result->count,
                        (double[]){(double)kind, POST_OPS[kind].alpha, 0}, 3 * sizeof(double));
  const size_t numbers = g_strv_length(parts) - 1;
  bool valid = numbers >= POST_OPS[kind].least_numbers && numbers <= POST_OPS[kind].most_numbers;
  for (size_t i = 1; valid && i <= numbers; i++) {
    valid = parse_f32(parts[i], &step[i]);
  }
  if (!valid || (kind == ULPB_POST_CLIP && step[1] > step[2])) {
    return g_strdup_printf("the post-op '%s' has wrong numbers; write relu[:SLOPE], "
                           "linear:SCALE[:SHIFT], clip:LOW:HIGH or sum[:SCALE]",
                           text);
  }
  if (kind >= ULPB_POST_PRELU) {
    result->inputs[result->input_count] = (operand){.name = SECOND_NAMES[result->input_count],
                                                    .extent = EXTENT_BROADCAST,
                                                    .patterns = OPERAND_PATTERNS,
                                                    .type = type_named("f32")};
    result->input_count++;
  }
  result->count += 3;
  return NULL;
}

static char *parse_chain(const char *text, type_pair types, parameters *result) {
  g_auto(GStrv) steps = g_regex_split_simple("\\+(?![0-9])", text, G_REGEX_RAW, 0); // not in 1e+3
  bool sums = false;
  for (GStrv step = steps; *step; step++) {
    char *defect = parse_post_op(*step, result);
    if (defect) {
      return defect;
    }
    sums |= result->value[result->count - 3] == ULPB_POST_SUM;
  }
  if (sums) {
    result->inputs[result->input_count++] = (operand){.name = "the earlier y",
                                                      .patterns = OPERAND_PATTERNS,
                                                      .type = types.output,
                                                      .is_earlier_output = true};
  }
  return NULL;
}

char *epilogue_parse(char *const values[], type_pair types, parameters *result) {
  if (!values[SRC_SCALE] && !values[DST_SCALE] && !values[POST] && !values[MASKED_ROWS]) {
    return NULL;
  }
  if (types.output->digits > FLT_MANT_DIG &&
      (values[SRC_SCALE] || values[DST_SCALE] || values[POST])) {
    return g_strdup("f64 takes no scales or post-ops");
  }
  *result = (parameters){.count = ULPB_FIRST_POST_OP,
                         .value = {[ULPB_SRC_SCALE] = 1, [ULPB_DST_SCALE] = 1}};
  for (size_t i = SRC_SCALE; i <= DST_SCALE; i++) {
    double *scale = &result->value[i == SRC_SCALE ? ULPB_SRC_SCALE : ULPB_DST_SCALE];
    if (values[i] && !(parse_f32(values[i], scale) && isnormal((float)*scale))) {
      return g_strdup_printf(
          "%s=%s is impossible: a scale is a finite f32, and neither 0 nor subnormal",
          SOFTMAX_PARAMS[i], values[i]);
    }
  }
  if (values[MASKED_ROWS] && g_ascii_strcasecmp(values[MASKED_ROWS], "nan") != 0) {
    if (g_ascii_strcasecmp(values[MASKED_ROWS], "zero") != 0) {
      return g_strdup_printf("masked_rows is nan or zero, not '%s'", values[MASKED_ROWS]);
    }
    result->value[ULPB_ZERO_MASKED_ROWS] = 1;
  }
  return values[POST] ? parse_chain(values[POST], types, result) : NULL;
}

char *epilogue_sample(random_source *random, type_pair types) {
  static const char *const STEPS[] = {
      "relu",    "relu:0.1", "linear:3:-0.5", "linear:-2", "clip:-4:0.25", "exp", "log", "sum",
      "sum:0.5", "prelu",    "add",           "sub",       "mul",          "div", "max", "min"};
  if (types.output->digits > FLT_MANT_DIG) {
    return NULL;
  }
  GString *text = g_string_new(NULL);
  const double unit = types.output->digits ? 1 : 0x1p-7;
  g_string_printf(text, "src_scale=%g,dst_scale=%g", random_below(random, 2) ? 1 : 0.7,
                  unit * (random_below(random, 2) ? 1 : 3));
  for (size_t i = 0, steps = random_below(random, 4); i < steps; i++) {
    g_string_append_printf(text, "%s%s",
                           i ? "+" : ",post=", STEPS[random_below(random, G_N_ELEMENTS(STEPS))]);
  }
  return g_string_free(text, FALSE);
}
