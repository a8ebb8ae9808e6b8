#include "reports/wording.h"

#include <inttypes.h>
#include <math.h>

char *execution_text(const struct result *result) {
  GString *text = g_string_new(EXECUTION_NAMES[result->execution]);
  append_piece(text, ": ", strcmp(result->target, "this CPU") == 0 ? result->cpu : result->target);
  if (result->vector_bits) {
    g_string_append_printf(text, ", %" PRIu64 " bits", result->vector_bits);
  }
  append_piece(text, ", agnostic ", result->agnostic_lanes);
  return g_string_free(text, FALSE);
}

char *shape_text_of(const struct result *result) {
  g_autofree char *extents = extents_text(&result->shape);
  GString *text = g_string_new(extents);
  if (result->axis >= 0) {
    g_string_append_printf(text, ", axis %" PRId64, result->axis);
  }
  append_piece(text, ", ", result->layout);
  if (result->offset) {
    g_string_append_printf(text, ", offset %" PRIu64, result->offset);
  }
  return g_string_free(text, FALSE);
}

char *subject_text(const struct result *result) {
  GString *text = g_string_new(result->backend);
  append_piece(text, " ", result->op);
  append_piece(text, " ", result->types);
  append_piece(text, " ", result->variant);
  append_piece(text, " ", result->params);
  if (result->shape.operands) {
    g_autofree char *extents = shape_text_of(result);
    g_string_append_printf(text, *result->input ? " on %s (%s)" : " on %s%s", result->input,
                           extents);
  }
  if (result->threads > 1) {
    g_string_append_printf(text, " with %" PRIu64 " threads", result->threads);
  }
  return g_string_free(text, FALSE);
}

char *group_subject_text(const GPtrArray *results) {
  g_autofree char *subject = subject_text(first_of(results));
  return results->len > 1 ? g_strdup_printf("%s and %u more", subject, results->len - 1)
                          : g_steal_pointer(&subject);
}

char *part_text(const struct part *part) {
  GString *text = g_string_new(part->output);
  if (part->length) {
    g_string_append_printf(text, "%srows up to %" PRIu64, text->len ? ", " : "", part->length);
  }
  if (part->inputs && *part->inputs) {
    g_string_append_printf(text, "%s%s inputs", text->len ? ", " : "", part->inputs);
  }
  return g_string_free(text, FALSE);
}

char *sample_text(const struct result *result) {
  return g_strdup(*result->sample_name ? result->sample_name
                                       : count_text(result->problems + result->refused, "problem"));
}

char *machines_text(const struct document *document) {
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  EACH_STRUCT(struct run, run, document->runs) {
    const struct machine *machine = &run->machine;
    g_autoptr(GString) traits = g_string_new(machine->architecture);
    if (machine->processors) {
      append_piece(traits, ", ", count_text(machine->processors, "processor"));
    }
    add_text(all, *machine->cpu && traits->len ? "%s (%s)" : "%s%s", machine->cpu, traits->str);
  }
  g_autoptr(GPtrArray) distinct = distinct_texts(all);
  GString *text = g_string_new(NULL);
  EACH_TEXT(machine, distinct) { append_piece(text, "; ", machine); }
  return g_string_free(text, FALSE);
}

const char *op_label(const struct result *result) { return *result->op ? result->op : "(any)"; }

const char *unit_of(const struct result *result) {
  return result->unit == UNIT_LSB ? "LSB" : "ULP";
}

char *seed_text(int64_t seed) {
  return seed == NO_INTEGER ? g_strdup("") : g_strdup_printf("%" PRId64, seed);
}

char *error_text(const struct result *result, double error) {
  return isnan(error)
             ? g_strdup("")
             : g_strdup_printf(fabs(error) < 1000 ? "%.3f %s" : "%.3g %s", error, unit_of(result));
}

char *change_text(const struct result *result) {
  const double change = 100 * (result->gate.ratio - 1);
  const double low = 100 * (result->gate.ratio_low - 1);
  const double high = 100 * (result->gate.ratio_high - 1);
  if (isnan(change)) {
    return g_strdup("");
  }
  return low < high ? g_strdup_printf("%+.1f%% (%+.1f%% to %+.1f%%)", change, low, high)
                    : g_strdup_printf("%+.1f%%", change);
}

char *complaint_subject(const struct result *result) {
  g_autofree char *subject = subject_text(result);
  g_autofree char *execution = execution_text(result);
  return g_strdup_printf(*execution ? "%s [%s]" : "%s:%s", subject, execution);
}

char *complaint_reason(const struct result *result) {
  return g_strconcat(result->reason, is_peer_failure(result) ? " (a peer: not counted)" : "", NULL);
}

char *complaint_text(const struct result *result) {
  g_autofree char *subject = complaint_subject(result);
  g_autofree char *reason = complaint_reason(result);
  return g_strjoin(" ", subject, reason, NULL);
}

standing complaint_label(const struct result *result) {
  if (is_accepted(result)) {
    return (standing){"accepted", "ACCEPTED"};
  }
  return (standing){VERDICT_NAMES[result->verdict], is_failure(result) ? "FAIL" : "INCONCLUSIVE"};
}

char *acceptance_text(const struct result *result) {
  const struct known_failure *known = &result->known;
  return is_accepted(result) && *known->date
             ? g_strdup_printf("%s (until %s)", known->reason, known->date)
             : g_strdup(is_accepted(result) ? known->reason : "");
}

static void add_detail(GArray *details, const char *label, const char *text) {
  if (*text) {
    g_array_append_vals(details, &(struct detail){.label = label, .text = intern(text)}, 1);
  }
}

static void add_shell_detail(GArray *details, const char *label, const char *text) {
  const struct detail detail = {.label = label, .text = text, .is_for_shell = true};
  g_array_append_vals(details, &detail, *text != '\0');
}

GArray *failure_details(const struct result *result) {
  const struct witness *failure = &result->failure;
  g_autofree char *element =
      g_strdup_printf("%s: got %s, exact %s%s%s", failure->element, failure->got, failure->exact,
                      *failure->input ? ", input " : "", failure->input);
  g_autofree char *change = change_text(result);
  g_autoptr(GString) values = g_string_new(NULL);
  EACH_TEXT(value, failure->values) { append_piece(values, ", ", value); }
  GArray *details = g_array_new(FALSE, FALSE, sizeof(struct detail));
  g_autofree char *acceptance = acceptance_text(result);
  add_detail(details, "accepted", acceptance);
  add_detail(details, "cause", failure->cause);
  add_detail(details, "assumed", result->assumed);
  add_detail(details, "change", change);
  add_detail(details, "element", *failure->element ? element : "");
  add_detail(details, "values", values->str);
  add_shell_detail(details, "passes with", failure->passes_with);
  add_shell_detail(details, "replay", failure->replay);
  add_detail(details, "case", *failure->replay ? "" : failure->case_text);
  return details;
}

char *failure_lines(const struct result *result, const char *indent) {
  g_autoptr(GArray) details = failure_details(result);
  GString *lines = g_string_new(NULL);
  EACH_STRUCT(struct detail, detail, details) {
    g_string_append_printf(lines, "%s%s: %s\n", indent, detail->label, detail->text);
  }
  return g_string_free(lines, FALSE);
}

char *verdict_counts_text(verdict_counts counts) {
  if (counts.listed && !counts.passed && !counts.failed && !counts.inconclusive) {
    return g_strdup_printf("%s %s here, %zu %s not", count_text(counts.listed, "kernel"),
                           counts.listed == 1 ? "runs" : "run", counts.skipped,
                           counts.skipped == 1 ? "does" : "do");
  }
  g_autofree char *undecided = g_strdup_printf(", %zu inconclusive", counts.inconclusive);
  g_autofree char *accepted =
      g_strdup_printf(", %s", count_text(counts.accepted, "accepted failure"));
  return g_strdup_printf("%zu passed, %zu failed, %zu skipped%s%s", counts.passed, counts.failed,
                         counts.skipped, counts.inconclusive ? undecided : "",
                         counts.accepted ? accepted : "");
}

GArray *verdict_phrases(const GPtrArray *results) {
  const verdict_counts counts = count_verdicts(results);
  const struct {
    size_t count;
    const char *words, *style;
  } states[] = {{counts.failed + counts.excused - counts.accepted, " failed", "fail"},
                {counts.inconclusive, " inconclusive", "inconclusive"},
                {counts.accepted, " accepted", "accepted"},
                {counts.passed, " passed", "pass"},
                {counts.listed, "", ""},
                {counts.skipped, " skipped", "skip"}};
  GArray *phrases = g_array_new(FALSE, FALSE, sizeof(struct verdict_phrase));
  for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
    if (states[i].count) {
      const struct verdict_phrase phrase = {
          .text = intern_format("%zu%s", states[i].count, states[i].words),
          .style = states[i].style};
      g_array_append_val(phrases, phrase);
    }
  }
  return phrases;
}

standing standing_of(const struct document *document) {
  const verdict_counts counts = count_verdicts(document->results);
  if (!document->complete) {
    return (standing){"incomplete", counts.failed ? "Incomplete, with failures" : "Incomplete"};
  }
  if (counts.failed) {
    return (standing){"fail", "Failed"};
  }
  if (counts.inconclusive) {
    return (standing){"inconclusive", "Inconclusive"};
  }
  if (counts.accepted) {
    return (standing){"accepted", "Only accepted failures"};
  }
  return counts.passed ? (standing){"pass", "Passed"} : (standing){"skip", "Nothing was checked"};
}
