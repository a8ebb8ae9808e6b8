#include "harness/project/known_failures.h"

#include <fnmatch.h>
#include <math.h>

#include "harness/errors.h"
#include "reports/gate/policy.h"
#include "reports/predicates.h"

static bool lists(GStrv list, const char *word) {
  while (list && *list && g_ascii_strcasecmp(*list, word) != 0) {
    list++;
  }
  return list && *list;
}

static const char *name_of(error_code code) { return fault_name(&(GError){.code = (int)code}); }

static bool is_kind(const char *word, error_code code) {
  return g_ascii_strcasecmp(word, name_of(code)) == 0;
}

// These have figures that say how far they go. The rest have only their message.
static bool is_measured(const char *kind) {
  return is_kind(kind, FAULT_ACCURACY) || is_kind(kind, FAULT_SPECIAL_VALUE);
}

static gboolean check_kind(const char *word, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (error_code code = FAULT_CRASH; code <= FAULT_ACCURACY; code++) {
    if (is_kind(word, code)) {
      return TRUE;
    }
    append_piece(names, ", ", name_of(code));
  }
  return fail(error, ERROR_BAD_INPUT, "unknown failure '%s'; there are %s", word, names->str);
}

gboolean known_failure_check_values(const void *section, GError **error) {
  const struct accept_section *known = section;
  for (GStrv kind = known->kinds; kind && *kind; kind++) {
    if (!check_kind(*kind, error)) {
      return FALSE;
    }
  }
  return !known->until || !isnan(days_until(known->until)) ||
         fail(error, ERROR_BAD_INPUT, "until takes a date as YYYY-MM-DD, not '%s'", known->until);
}

const char *known_failure_lacks(const struct accept_section *known) {
  if (!known->kernel) {
    return "kernel, the name of a [kernel]";
  }
  if (!known->kinds) {
    return "failure, the kinds of failure that it accepts";
  }
  if (lists(known->kinds, name_of(FAULT_ACCURACY)) && isnan(known->up_to)) {
    return "up_to, the largest error in ULP";
  }
  for (GStrv kind = known->kinds; *kind; kind++) {
    if (!is_measured(*kind) && !known->says) {
      return "says, some words of the failure's message";
    }
  }
  return known->until ? NULL : "until, the last day on which it holds";
}

static bool glob_takes(const char *glob, const char *text) {
  return !glob || g_ascii_strcasecmp(glob, text) == 0 || fnmatch(glob, text, FNM_CASEFOLD) == 0;
}

// A backend is KERNEL, or KERNEL@ISA.
static bool is_about(const struct accept_section *known, const struct result *result) {
  g_autofree char *kernel = g_strndup(result->backend, strcspn(result->backend, "@"));
  return (glob_takes(known->kernel, kernel) || glob_takes(known->kernel, result->backend)) &&
         glob_takes(known->op, result->op) && glob_takes(known->types, result->types) &&
         glob_takes(known->variant, result->variant);
}

static double largest_finite_error(const struct result *result) {
  double largest = isfinite(result->max_ulp) ? result->max_ulp : 0;
  EACH_STRUCT(const struct part, part, result->parts) { largest = MAX(largest, part->max_ulp); }
  return largest;
}

static GPtrArray *inputs_with_wrong_special_values(const struct result *result) {
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  EACH_STRUCT(const struct part, part, result->parts) {
    if (part->has_wrong_special_value) {
      add_text(inputs, "%s", part->inputs);
    }
  }
  if (!inputs->len && isinf(result->max_ulp)) {
    add_text(inputs, "searched"); // which belong to no part
  }
  return distinct_texts(inputs);
}

// Why it does not accept the failure, or NULL if it does.
static const char *objection(const struct accept_section *known, const struct result *result) {
  if (days_until(known->until) < 0) {
    return intern_format("it expired on %s", known->until);
  }
  EACH_TEXT(kind, result->failure_kinds) {
    if (!lists(known->kinds, kind)) {
      return intern_format("the kernel has a failure of kind %s", kind);
    }
  }
  if (!result->failure_kinds->len || (known->says && !strstr(result->reason, known->says))) {
    return "the failure says something else";
  }
  if (largest_finite_error(result) > known->up_to) {
    return intern_format("the error reaches %.6g, above %g", largest_finite_error(result),
                         known->up_to);
  }
  g_autoptr(GPtrArray) inputs = inputs_with_wrong_special_values(result);
  EACH_TEXT(kind, inputs) {
    if (!lists(known->inputs, kind)) {
      return intern_format("a special value is wrong on inputs of the kind '%s'", kind);
    }
  }
  return NULL;
}

static void append_list(GString *text, const char *key, const GPtrArray *words) {
  EACH_TEXT(word, words) { g_string_append_printf(text, "%s%s", word_index ? ", " : key, word); }
}

static void note_terms(struct result *result) {
  g_autoptr(GString) terms = g_string_new(NULL);
  g_autoptr(GPtrArray) inputs = inputs_with_wrong_special_values(result);
  append_list(terms, "failure = ", result->failure_kinds);
  append_list(terms, "; inputs = ", inputs);
  bool needs_words = false;
  EACH_TEXT(kind, result->failure_kinds) {
    needs_words |= !is_measured(kind);
    if (is_kind(kind, FAULT_ACCURACY)) {
      g_string_append_printf(terms, "; up_to = %.10g",
                             (floor(largest_finite_error(result) * 100) + 1) / 100);
    }
  }
  add_text(result->notes, "an [accept] section for it would need: %s%s", terms->str,
           needs_words ? "; says = words of its message" : "");
}

static bool stopped_early(const struct result *result) {
  EACH_TEXT(kind, result->failure_kinds) {
    for (error_code code = FAULT_CRASH; is_misconduct(&(GError){.code = (int)code}); code++) {
      if (is_kind(kind, code)) {
        return true;
      }
    }
  }
  return false;
}

void accept_if_known(const GArray *known_failures, struct result *result) {
  g_autoptr(GPtrArray) objections = g_ptr_array_new();
  EACH_STRUCT(const struct accept_section, known, known_failures) {
    if (!is_about(known, result)) {
      continue;
    }
    const char *why_not = objection(known, result);
    if (!why_not) {
      result->known.reason = known->reason;
      result->known.date = known->until;
      if (stopped_early(result)) {
        add_text(result->notes,
                 "this failure ends the kernel's run, so later problems were not tried");
      }
      return;
    }
    add_text(objections, "[accept %s] does not cover this: %s", known->reason, why_not);
  }
  g_ptr_array_extend(result->notes, objections, NULL, NULL);
  note_terms(result);
}

void note_idle_acceptances(const GArray *known_failures, const GPtrArray *results,
                           GPtrArray *notes) {
  EACH_STRUCT(const struct accept_section, known, known_failures) {
    bool passed = false;
    bool failed = false;
    EACH_RESULT(result, results) {
      passed |= is_about(known, result) && result->verdict == VERDICT_PASS;
      failed |= is_about(known, result) && result->verdict == VERDICT_FAIL;
    }
    if (passed && !failed) {
      add_text(notes, "[accept %s] excused nothing in this run", known->reason);
    }
  }
}
