#include "reference/choices.h"

#include <math.h>

#include "reference/judge_inputs.h"

static const char NUMBER[] = "a number";

static const char *class_of(double value) {
  if (isfinite(value)) {
    return value == 0 ? "0" : NUMBER;
  }
  if (isnan(value)) {
    return "NaN";
  }
  return value > 0 ? "+inf" : "-inf";
}

static char *observe_line(choice *seen, const dataset *data, const line *in, const void *output,
                          size_t start) {
  const bool per_line = data->op->outputs[0].extent == EXTENT_PER_LINE;
  const size_t first = per_line ? start / in->length : start;
  for (size_t i = 0; i < (per_line ? 1 : in->length); i++) {
    const char *given = class_of(type_value_at(dataset_output_type(data, 0), output, first + i));
    const char **answer = &seen->answer[per_line || isinf(in->input[0][i]) ? 0 : 1];
    // A log_softmax that gives every element log(1 / n) gives a number, but 0 where n is 1.
    if (in->length == 1 && strcmp(given, "0") == 0 && (!*answer || *answer == NUMBER)) {
      continue;
    }
    if (*answer && strcmp(*answer, given) != 0) {
      return g_strdup_printf("gives %s on %s of length %zu, but %s on others", given,
                             seen->question, in->length, *answer);
    }
    *answer = given;
  }
  return NULL;
}

char *choices_observe(choices *known, dataset *data, const ulpb_claim *claim, const void *output,
                      size_t *index) {
  for (*index = 0; data->op->open_question && *index < data->lines * data->length;
       *index += data->length) {
    const line in = dataset_line(data, *index);
    const char *question = data->op->open_question(&in);
    if (!question || !*question || !claim_covers(claim, data, &in, 0)) {
      continue;
    }
    choice *seen = known->seen;
    while (seen->question && seen->question != question) {
      seen++;
      g_assert(seen < known->seen + MAX_QUESTIONS);
    }
    seen->question = question;
    char *conflict = observe_line(seen, data, &in, output, *index);
    if (conflict) {
      return conflict;
    }
  }
  return NULL;
}

char *choice_text(const choice *seen) {
  const char *special = seen->answer[0] ? seen->answer[0] : "0";
  if (!seen->answer[1] || strcmp(special, seen->answer[1]) == 0) {
    return g_strdup_printf("gives %s on %s", special, seen->question);
  }
  return g_strdup_printf("gives %s for the infinity and %s for the rest on %s", special,
                         seen->answer[1], seen->question);
}
