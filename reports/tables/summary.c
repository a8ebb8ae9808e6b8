#include "reports/tables/summary.h"

#include <math.h>

#include "reports/tables/importance.h"
#include "reports/wording.h"

enum { MOST_COUNTED_BACKENDS = 6 };

const char *const ASPECT_HEADINGS[] = {
    [ASPECT_VERDICT] = "kernels",
    [ASPECT_ERROR] = "worst error",
    [ASPECT_TIME] = "fastest",
    [ASPECT_PEERS] = "speed over the fastest peer",
    [ASPECT_COUNT] = "count (emulated, not time)",
    [ASPECT_CHANGE] = "worst change from the base",
};

// Frees the text.
static const char *intern_taken(char *text) {
  const char *interned = intern(text);
  g_free(text);
  return interned;
}

static const char *kernel_name(const struct result *result) {
  return intern_format("%s%s%s", result->backend, *result->variant ? " " : "", result->variant);
}

// As in " on 64x1024, masked". It leaves out what is usual.
static const char *on_problem(const struct result *result) {
  g_autoptr(GString) text = g_string_new(intern_taken(shape_text_of(result)));
  append_piece(text, ", ", strcmp(result->input, "normal") == 0 ? "" : result->input);
  append_piece(text, ", ", result->params);
  if (result->threads > 1) {
    append_piece(text, ", ", count_text(result->threads, "thread"));
  }
  return text->len ? intern_format(" on %s", text->str) : "";
}

static const char *alarm_style(const struct result *result) {
  return is_pass(result) ? "" : complaint_label(result).style;
}

static bool is_checked(const struct result *result) {
  return result->kind != KIND_LIST && !is_of_unknown_kind(result) && !is_listed(result);
}

static double failed_passed_skipped(const struct result *result) {
  return is_failure(result) ? 0 : 1 + is_skipped(result);
}

// Each kernel counts once, by its gravest result.
static struct summary_cell verdict_cell(const GPtrArray *results) {
  g_autoptr(grouping) kernels = group_by(results, BY_KERNEL);
  g_autoptr(GPtrArray) gravest = g_ptr_array_new();
  EACH_GROUP(kernel, kernels) {
    g_ptr_array_add(gravest, lowest(kernel, urgency_of, failed_passed_skipped));
  }
  g_autoptr(GArray) phrases = verdict_phrases(gravest);
  g_autoptr(GString) others = g_string_new(NULL);
  EACH_STRUCT(struct verdict_phrase, phrase, phrases) {
    append_piece(others, ", ", phrase_index ? phrase->text : "");
  }
  const struct verdict_phrase *first = &g_array_index(phrases, struct verdict_phrase, 0);
  return (struct summary_cell){
      .figure = first->text, .qualifier = "", .source = intern(others->str), .style = first->style};
}

// A row must not pair one variant's speed with another's error. So a backend with a default is
// shown by that, by its picks, and by whatever did not pass.
static GPtrArray *representatives_of(const GPtrArray *results) {
  g_autoptr(GPtrArray) defaults = results_where(results, is_default_variant);
  g_autoptr(grouping) with_default = group_by(defaults, BY_BACKEND);
  GPtrArray *shown = g_ptr_array_new();
  EACH_RESULT(result, results) {
    const bool is_variant = is_pass(result) && !is_default_variant(result) && !is_pick(result) &&
                            !is_gated(result) && group_of(with_default, result);
    if (!is_variant) {
      g_ptr_array_add(shown, result);
    }
  }
  return shown;
}

// An element may have a wider bound of its own.
static double allowed_error(const struct result *result) {
  return is_pick(result) ? result->budget_ulp : fmax(result->bound_ulp, result->worst.allowed_ulp);
}

static bool is_held_to_textbook(const struct result *result) {
  return result->bound == BOUND_TEXTBOOK && !is_pick(result);
}

static double share_of_bound(const struct result *result) {
  return is_held_to_textbook(result) ? result->budget_used
                                     : result->max_ulp / allowed_error(result);
}

static const char *bound_phrase(const struct result *result) {
  if (is_gated(result) && !isnan(result->gate.base_max_ulp)) {
    return intern_format("(base: %s)", intern_taken(error_text(result, result->gate.base_max_ulp)));
  }
  if (isinf(result->max_ulp)) {
    return "(such as a wrong NaN)";
  }
  if (is_held_to_textbook(result)) {
    const double share = result->budget_used;
    return isfinite(share)
               ? intern_format(share < 10 ? "(%.3g%% of textbook)" : "(%.3g times textbook)",
                               share < 10 ? 100 * share : share)
               : "";
  }
  const double allowed = allowed_error(result);
  return isnan(allowed) ? "" : intern_format("of %.4g allowed", allowed);
}

static bool has_error(const struct result *result) { return !isnan(result->max_ulp); }

// A kernel may also fail for its conduct, with an error that is in order.
static bool failed_by_error(const struct result *result) {
  return is_failure(result) && has_error(result) &&
         (share_of_bound(result) > 1 || isinf(result->max_ulp) ||
          result->gate.check == CHECK_ACCURACY);
}

static struct summary_cell error_cell(const GPtrArray *results) {
  g_autoptr(GPtrArray) failed = results_where(results, failed_by_error);
  g_autoptr(GPtrArray) measured = results_where(results, has_error);
  const struct result *worst = failed->len ? lowest(failed, urgency_of, largest_error_first)
                                           : lowest(measured, largest_error_first, NULL);
  if (!worst) {
    return (struct summary_cell){0};
  }
  return (struct summary_cell){.figure = intern_taken(error_text(worst, worst->max_ulp)),
                               .qualifier = bound_phrase(worst),
                               .source = kernel_name(worst),
                               .style = failed->len ? alarm_style(worst) : "",
                               .share = share_of_bound(worst)};
}

// The problem is not chosen by its speed, which would show each kernel at its best.
static GPtrArray *on_usual_problem(const GPtrArray *results) {
  g_autoptr(grouping) problems = group_by(results, BY_PROBLEM);
  return g_ptr_array_ref(group_of(problems, lowest(results, distance_from_usual, NULL)));
}

static double time_of(const struct result *result) { return result->timing.ns_per_element; }
static double count_of(const struct result *result) { return result->counting.per_element; }
static bool has_time(const struct result *result) { return time_of(result) > 0; }
static bool has_count(const struct result *result) { return count_of(result) >= 0; }

static struct summary_cell time_cell(const struct result *fastest) {
  const char *place = *fastest->cpu ? fastest->cpu : fastest->target;
  const bool is_here = !*place || strcmp(place, "this CPU") == 0;
  const double rate = fastest->timing.gb_per_second;
  return (struct summary_cell){.figure = intern_format("%.3g ns/element", time_of(fastest)),
                               .qualifier = rate > 0 ? intern_format("(%.3g GB/s)", rate) : "",
                               .source = intern_format("%s%s%s%s", kernel_name(fastest),
                                                       on_problem(fastest), is_here ? "" : ", ",
                                                       is_here ? "" : place),
                               .style = ""};
}

// Over every problem on which that kernel met a peer.
static struct summary_cell peers_cell(const GPtrArray *timed, const struct result *kernel) {
  g_autoptr(grouping) kernels = group_by(timed, BY_KERNEL);
  g_autoptr(GPtrArray) peers = g_ptr_array_new();
  double logarithms = 0;
  double least = INFINITY;
  double most = 0;
  size_t count = 0;
  EACH_RESULT(result, group_of(kernels, kernel)) {
    const double speedup = result->timing.speedup;
    if (speedup > 0 && !result->peer) {
      add_sorted_text(peers, result->timing.fastest_peer);
      logarithms += log(speedup);
      least = fmin(least, speedup);
      most = fmax(most, speedup);
      count++;
    }
  }
  g_autoptr(GString) names = g_string_new(NULL);
  EACH_TEXT(peer, peers) { append_piece(names, ", ", peer); }
  return (struct summary_cell){
      .figure = count ? intern_format("%.2fx", exp(logarithms / (double)count)) : NULL,
      .qualifier =
          count > 1 ? intern_format("(%.2f to %.2f in %zu timings)", least, most, count) : "",
      .source = intern(names->str),
      .style = ""};
}

// Counts of different instruction sets do not compete, so each backend has its own least.
static struct summary_cell count_cell(const GPtrArray *counted) {
  g_autoptr(GPtrArray) rivals = on_usual_problem(counted);
  g_autoptr(grouping) backends = group_by(rivals, BY_BACKEND | BY_SITE);
  const struct result *first = lowest(backends->all->pdata[0], count_of, NULL);
  g_autoptr(GString) source = g_string_new(kernel_name(first));
  g_string_append(source, on_problem(first));
  for (guint i = 1; i < MIN(backends->all->len, MOST_COUNTED_BACKENDS); i++) {
    const struct result *least = lowest(backends->all->pdata[i], count_of, NULL);
    const bool same_unit = strcmp(least->counting.unit, first->counting.unit) == 0;
    g_string_append_printf(source, "; %s %.3g", least->backend, count_of(least));
    append_piece(source, " ", same_unit ? "" : least->counting.unit);
  }
  return (struct summary_cell){
      .figure = intern_format("%.3g %s/element", count_of(first), first->counting.unit),
      .qualifier = "",
      .source = intern(source->str),
      .style = ""};
}

static bool has_change(const struct result *result) {
  return is_gated(result) && result->gate.ratio > 0;
}
static double largest_ratio_first(const struct result *result) { return -result->gate.ratio; }

static struct summary_cell change_cell(const GPtrArray *results) {
  g_autoptr(GPtrArray) compared = results_where(results, has_change);
  const struct result *worst = lowest(compared, urgency_of, largest_ratio_first);
  if (!worst) {
    return (struct summary_cell){0};
  }
  return (struct summary_cell){.figure = intern_taken(change_text(worst)),
                               .qualifier = intern_format("in %s%s", CHECK_NAMES[worst->gate.check],
                                                          worst->gate.accepted ? ", accepted" : ""),
                               .source =
                                   intern_format("%s%s", kernel_name(worst), on_problem(worst)),
                               .style = alarm_style(worst)};
}

// The speed of a kernel that failed anywhere is worth nothing.
static GPtrArray *sound_among(const GPtrArray *results, const grouping *failed,
                              result_test *takes) {
  GPtrArray *sound = g_ptr_array_new();
  EACH_RESULT(result, results) {
    if (takes(result) && is_pass(result) && !group_of(failed, result)) {
      g_ptr_array_add(sound, result);
    }
  }
  return sound;
}

static void add_rows(GArray *rows, const GPtrArray *family) {
  g_autoptr(GPtrArray) own = results_where(family, is_subject);
  const GPtrArray *subjects = first_where(own, is_unskipped) ? own : family;
  g_autoptr(GPtrArray) tried = results_where(subjects, is_unskipped);
  g_autoptr(GPtrArray) shown = representatives_of(tried);
  g_autoptr(grouping) failed = failed_kernels(family);
  g_autoptr(GPtrArray) timed = sound_among(shown, failed, has_time);
  g_autoptr(GPtrArray) counted = sound_among(shown, failed, has_count);
  struct summary_row row = {.op = op_label(first_of(family)),
                            .types = first_of(family)->types,
                            .omits_variants = shown->len < tried->len,
                            .cells = {[ASPECT_VERDICT] = verdict_cell(subjects),
                                      [ASPECT_ERROR] = error_cell(shown),
                                      [ASPECT_CHANGE] = change_cell(shown)}};
  if (!timed->len) {
    row.cells[ASPECT_COUNT] = counted->len ? count_cell(counted) : (struct summary_cell){0};
    g_array_append_val(rows, row);
  }
  g_autoptr(grouping) machines = group_by(timed, BY_TARGET | BY_CPU);
  EACH_GROUP(machine, machines) {
    g_autoptr(GPtrArray) rivals = on_usual_problem(machine);
    const struct result *fastest = lowest(rivals, time_of, NULL);
    row.cells[ASPECT_TIME] = time_cell(fastest);
    row.cells[ASPECT_PEERS] = peers_cell(machine, fastest);
    g_array_append_val(rows, row);
  }
}

GArray *summary_rows(const GPtrArray *results) {
  g_autoptr(GPtrArray) checked = results_where(results, is_checked);
  g_autoptr(GPtrArray) ordered = by_importance(checked);
  g_autoptr(grouping) families = group_by(ordered, BY_OP | BY_TYPES);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct summary_row));
  EACH_GROUP(family, families) {
    if (first_where(family, is_unskipped)) {
      add_rows(rows, family);
    }
  }
  return rows;
}

char *summary_rules_text(const GArray *rows) {
  bool omits_variants = false;
  bool has_speed = false;
  bool has_peers = false;
  EACH_STRUCT(struct summary_row, row, rows) {
    omits_variants |= row->omits_variants;
    has_speed |= row->cells[ASPECT_TIME].figure || row->cells[ASPECT_COUNT].figure;
    has_peers |= row->cells[ASPECT_PEERS].figure != NULL;
  }
  GString *text = g_string_new(NULL);
  append_piece(text, " ",
               omits_variants ? "Figures are of default variants, and of any that failed." : "");
  append_piece(text, " ", has_speed ? "Speed is on the problem nearest 64x1024." : "");
  append_piece(text, " ", has_peers ? "The ratio to peers is a geometric mean." : "");
  return g_string_free(text, FALSE);
}

struct table *summary_table(const GArray *rows, size_t most) {
  struct table *table = table_new("Main figures");
  table_add_headings(table, (const column[]){{"op"}, {"types"}, {0}});
  for (size_t i = 0; i < ASPECTS; i++) {
    table_add_heading(table, g_strdup(ASPECT_HEADINGS[i]), false);
  }
  for (size_t r = 0; r < MIN(rows->len, most); r++) {
    const struct summary_row *row = &g_array_index(rows, struct summary_row, r);
    table_add(table, g_strdup(row->op), "");
    table_add(table, g_strdup(row->types), "");
    for (const struct summary_cell *each = row->cells; each < row->cells + ASPECTS; each++) {
      GString *text = g_string_new(each->figure);
      if (each->figure) {
        append_piece(text, " ", each->qualifier);
        append_piece(text, each == row->cells ? ", " : ": ", each->source);
      }
      table_add(table, g_string_free(text, FALSE), each->figure ? each->style : "");
    }
  }
  return table_trim(table);
}
