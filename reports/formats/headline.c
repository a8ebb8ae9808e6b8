#include "reports/formats/headline.h"

#include <math.h>

#include "reports/wording.h"

static size_t count_groups(const GPtrArray *results, result_test *takes, unsigned fields) {
  g_autoptr(GPtrArray) taken = results_where(results, takes);
  g_autoptr(grouping) groups = group_by(taken, fields);
  return groups->all->len;
}

static bool was_checked(const struct result *result) {
  return !is_skipped(result) && !is_listed(result);
}

static const char *noun_for(const GPtrArray *checked) {
  const bool of_one_kind = count_groups(checked, was_checked, BY_KIND) == 1;
  return of_one_kind && first_of(checked)->kind == KIND_JUDGE ? "file" : "kernel";
}

static bool is_timed_pass(const struct result *result) {
  return is_timed(result) && is_pass(result);
}

// The kernel that is the fastest on most problems, if there is one.
static void append_fastest(GString *text, const GPtrArray *timed, bool is_alone) {
  g_autoptr(grouping) problems = group_by(timed, BY_TYPES | BY_PROBLEM | BY_TARGET | BY_CPU);
  g_autoptr(GPtrArray) winners = g_ptr_array_new();
  EACH_GROUP(rivals, problems) { g_ptr_array_add(winners, lowest(rivals, cost_of, NULL)); }
  g_autoptr(grouping) wins = group_by(winners, BY_BACKEND | BY_VARIANT);
  const GPtrArray *most = wins->all->pdata[0];
  EACH_GROUP(own, wins) { most = own->len > most->len ? own : most; }
  const struct result *best = first_of(most);
  if (is_alone) {
    g_string_append_printf(text, ", at %.3f ns/element", cost_of(best));
  } else if (timed->len == 1) {
    g_string_append_printf(text, "; %s %s takes %.3f ns/element", best->backend, best->variant,
                           cost_of(best));
  } else if (timed->len > winners->len && 2 * most->len > winners->len) {
    g_string_append_printf(text, "; %s %s is the fastest", best->backend, best->variant);
    if (winners->len == 1) {
      g_string_append_printf(text, ", at %.3f ns/element", cost_of(best));
    } else {
      g_string_append_printf(text, " on %u of %u problems", most->len, winners->len);
    }
  }
}

// The figure that the command was run for, where one figure can stand for all.
static void append_figure(GString *text, const GPtrArray *checked) {
  g_autoptr(GPtrArray) timed = results_where(checked, is_timed_pass);
  const struct result *worst = lowest(checked, largest_error_first, NULL);
  const bool is_alone = checked->len == 1;
  if (count_groups(checked, was_checked, BY_KIND | BY_OP) > 1) {
    return;
  }
  if (timed->len) {
    append_fastest(text, timed, is_alone);
  } else if (is_alone && is_counted(worst)) {
    g_string_append_printf(text, ", at %.3f %s/element", cost_of(worst), worst->counting.unit);
  } else if (is_verified(worst) && !isnan(worst->max_ulp) &&
             count_groups(checked, was_checked, BY_UNIT) == 1) {
    g_autofree char *error = error_text(worst, worst->max_ulp);
    g_string_append_printf(text, ", with a largest error of %s", error);
  }
}

static void append_picks(GString *text, const GPtrArray *picks) {
  const size_t kernels = count_groups(picks, is_pick, BY_BACKEND | BY_VARIANT);
  if (kernels == 1) {
    g_string_append_printf(text, "%s %s is", first_of(picks)->backend, first_of(picks)->variant);
  } else {
    g_string_append_printf(text, "%zu kernels take turns as", kernels);
  }
  g_string_append(text, " the fastest within the budget");
  if (picks->len > 1) {
    g_string_append_printf(text, ", on %u problems", picks->len);
  }
}

static void append_passed(GString *text, const GPtrArray *subjects, const GPtrArray *checked) {
  const bool of_one_kind = count_groups(checked, was_checked, BY_KIND) == 1;
  if (of_one_kind && is_pick(first_of(checked))) {
    append_picks(text, checked);
    return;
  }
  const size_t ops = count_groups(subjects, is_pass, BY_OP);
  if (of_one_kind && is_gated(first_of(checked))) {
    g_string_append_printf(text, "%s against the base, on ", count_text(checked->len, "check"));
  }
  g_string_append(text, count_text(count_groups(subjects, is_pass, BY_KERNEL), noun_for(checked)));
  if (ops > 1) {
    g_string_append_printf(text, " of %zu operations", ops);
  }
  append_figure(text, checked);
}

static void append_blamed(GString *text, const GPtrArray *checked, result_test *is_blamed) {
  const size_t kernels = count_groups(checked, was_checked, BY_KERNEL);
  if (kernels == 1) {
    g_string_append(text, first_of(checked)->backend);
  } else {
    g_string_append_printf(text, "%zu of %s", count_groups(checked, is_blamed, BY_KERNEL),
                           count_text(kernels, noun_for(checked)));
  }
}

static char *headline_of_list(const GPtrArray *results) {
  return g_strdup_printf("%s of %s, in %s",
                         count_text(count_groups(results, is_listed, BY_KERNEL), "kernel"),
                         count_text(count_groups(results, is_listed, BY_OP), "operation"),
                         count_text(count_groups(results, is_listed, BY_BACKEND), "backend"));
}

char *headline_of(const struct document *document) {
  const verdict_counts counts = count_verdicts(document->results);
  g_autoptr(GPtrArray) checked = results_where(document->results, was_checked);
  if (document->complete && counts.listed && !checked->len) {
    return headline_of_list(document->results);
  }
  GString *text = g_string_new(standing_of(document).words);
  g_autoptr(GPtrArray) own = results_where(checked, is_subject);
  const GPtrArray *subjects = own->len ? own : checked;
  result_test *blamed = counts.failed         ? is_counted_failure
                        : counts.inconclusive ? is_inconclusive
                                              : is_accepted;
  if (counts.failed || (document->complete && first_where(checked, blamed))) {
    append_blamed(g_string_append(text, ": "), first_where(subjects, blamed) ? subjects : checked,
                  blamed);
  } else if (document->complete && counts.passed) {
    append_passed(g_string_append(text, ": "), subjects, checked);
  }
  if (counts.skipped) {
    g_string_append_printf(text, " (%s)", count_text(counts.skipped, "skip"));
  }
  return g_string_free(text, FALSE);
}
