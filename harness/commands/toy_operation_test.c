// An operation that the harness has never heard of: y = factor * (x - the line's first element).
// toy_operation_test.py drives it through every command.
#include "reference/operation.h"

static char *parse_params(char *const values[], type_pair types, parameters *result) {
  (void)types;
  *result = (parameters){.count = 1};
  return values[0] && parse_number(values[0], &result->value[0])
             ? NULL
             : g_strdup("rebase needs a factor");
}

static char *sample_params(random_source *random, type_pair types) {
  (void)types;
  return g_strdup_printf("factor=%d", 1 << random_below(random, 3));
}

static void estimate(const line *in, double *const output[]) {
  for (size_t i = 0; i < in->length; i++) {
    const double difference = type_round(in->types.output, in->input[0][i] - in->input[0][0]);
    output[0][i] = type_round(in->types.output, in->params->value[0] * difference);
  }
}

static const operation REBASE = {
    .name = "rebase",
    .along_axis = true,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .takes = only_f32,
    .patterns = LOGIT_PATTERNS,
    .param_names = (const char *const[]){"factor", NULL},
    .usual_params = "factor=2",
    .parse_params = parse_params,
    .sample_params = sample_params,
    .estimate = estimate,
};
REGISTER_OPERATION(REBASE)
