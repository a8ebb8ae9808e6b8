#include "harness/verify/remedy.h"

#include <math.h>

#include "harness/verify/remedy_domain.h"

enum { MOST_RETRIALS = 12, MOST_STEPS = 40 };

// In bytes: from the narrowest vector to the widest. A longer over-read is no vector's tail.
enum { LEAST_VECTOR = 16, MOST_ALIGNMENT = 128, MOST_TAIL = 256 };

// Each widens the claim so that it might account for the failure, or returns false.
typedef bool excuse(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim);

static const element_type *culprit_type(const inquiry *q, const symptom *seen) {
  return operation_output_type(q->failed->op, q->failed->failing.types, seen->culprit.output);
}

static bool add_flag(ulpb_claim *claim, uint32_t flag, bool fits) {
  const bool is_new = fits && !(claim->flags & flag);
  claim->flags |= flag;
  return is_new;
}

static bool by_overread(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim) {
  uint32_t *bytes = seen->overrun == OVERRUN_INPUT ? &claim->overread : &claim->output_overread;
  for (uint32_t more = LEAST_VECTOR; seen->overrun && more <= MOST_TAIL; more *= 2) {
    if (more > *bytes) {
      *bytes = more;
      if (try_claim(q, on, claim).overrun != seen->overrun) {
        return true;
      }
    }
  }
  return false;
}

static bool by_nan(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim) {
  (void)q;
  (void)on;
  return add_flag(claim, ULPB_NO_NAN, seen->inputs.has_nan);
}

static bool by_flushing(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim) {
  (void)on;
  return add_flag(claim, ULPB_FLUSHES_SUBNORMALS,
                  seen->culprit.found && seen->culprit.got == 0 &&
                      fabs(seen->culprit.exact) < 2 * type_least_normal(culprit_type(q, seen)));
}

static bool by_flushed_inputs(inquiry *q, const trial_case *on, const symptom *seen,
                              ulpb_claim *claim) {
  (void)q;
  (void)on;
  return add_flag(claim, ULPB_FLUSHES_INPUTS, seen->inputs.has_subnormal);
}

static bool by_place(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim) {
  (void)q;
  (void)seen;
  const bool is_in_place = on->problem.placement.in_place && (claim->flags & ULPB_IN_PLACE);
  claim->flags &= ~ULPB_IN_PLACE;
  return is_in_place;
}

static bool passes(inquiry *q, const trial_case *on, const ulpb_claim *claim) {
  const symptom seen = try_claim(q, on, claim);
  return !shows_fault(&seen);
}

// Alignment also moves a tensor from its guard page, which would hide an overrun.
static bool by_alignment(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim) {
  const uint32_t before = claim->alignment;
  claim->alignment = MOST_ALIGNMENT;
  if (q->settings->way >= CALLED_BY_ROW || seen->code == FAULT_OUT_OF_BOUNDS ||
      before >= MOST_ALIGNMENT) {
    return false;
  }
  const symptom aligned = try_claim(q, on, claim);
  if (aligned.code == seen->code) {
    return false;
  }
  claim->alignment = MAX(2 * before, LEAST_VECTOR);
  while (claim->alignment < MOST_ALIGNMENT && try_claim(q, on, claim).code == seen->code) {
    claim->alignment *= 2;
  }
  return true;
}

// An absolute error is a kernel's choice if it costs small results most of their digits, and leaves
// two thirds of them to a result near 1. Otherwise this is 0.
static double most_absolute(const inquiry *q, const symptom *seen) {
  const int digits = culprit_type(q, seen)->digits;
  const bool loses_digits = q->failed->statistics.largest > ldexp(1, digits / 2) ||
                            (seen->culprit.exact == 0 && seen->culprit.got != 0);
  return digits && loses_digits ? ldexp(1, -2 * digits / 3) : 0;
}

// Any absolute error frees the sign of a zero. This one is too small to excuse anything else.
static double for_sign_of_zero(const inquiry *q) {
  const double least = type_spacing(q->failed->failing.types.output, 0);
  return round_decimal(MAX(least / 2, DBL_TRUE_MIN), 1, 0);
}

static bool by_absolute(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim) {
  (void)on;
  const double most = most_absolute(q, seen);
  const double own = fabs(seen->culprit.got - seen->culprit.exact);
  if (seen->culprit.forbidden && own == 0 && !(claim->max_absolute > 0)) {
    claim->max_absolute = for_sign_of_zero(q);
    return true;
  }
  if (!seen->culprit.found || seen->culprit.outside || !(own > 0 && own <= most)) {
    return false;
  }
  // With some room, since other inputs will be a little worse.
  const double needed = 1.25 * (seen->missed_by <= most ? MAX(seen->missed_by, own) : own);
  claim->max_absolute = round_decimal(MAX(needed, claim->max_absolute), 1, INFINITY);
  return true;
}

static bool by_domain(inquiry *q, const trial_case *on, const symptom *seen, ulpb_claim *claim) {
  (void)on;
  ulpb_claim lenient = *claim;
  lenient.flags |= ULPB_FLUSHES_SUBNORMALS | ULPB_FLUSHES_INPUTS;
  lenient.max_absolute = MAX(lenient.max_absolute, most_absolute(q, seen));
  return narrow_domain(q, seen, &lenient, claim);
}

// The other faults come and go, or take long, or are nothing that a claim speaks of.
static bool may_be_excused(const symptom *seen) {
  return seen->code == FAULT_CRASH || seen->code == FAULT_OUT_OF_BOUNDS ||
         seen->code == FAULT_UNWRITTEN || seen->code == FAULT_EARLIER_CONTENTS ||
         seen->code >= FAULT_SPECIAL_VALUE;
}

static bool is_same_failure(const symptom *a, const symptom *b) {
  return a->code == b->code && a->overrun == b->overrun && a->culprit.output == b->culprit.output &&
         a->culprit.index == b->culprit.index;
}

// Takes the mildest excuse that ends this failure, and sets *seen to what is left.
static bool excuse_failure(inquiry *q, const trial_case *on, symptom *seen, ulpb_claim *claim) {
  static excuse *const EXCUSES[] = {by_overread, by_nan,       by_flushing, by_flushed_inputs,
                                    by_place,    by_alignment, by_absolute, by_domain};
  for (size_t i = 0; i < G_N_ELEMENTS(EXCUSES) && may_be_excused(seen); i++) {
    ulpb_claim wider = *claim;
    const symptom left = EXCUSES[i](q, on, seen, &wider) ? try_claim(q, on, &wider) : *seen;
    if (!is_same_failure(seen, &left)) {
      *claim = wider;
      *seen = left;
      return true;
    }
  }
  return false;
}

// Widens the claim until the known failures pass, and the corners of its domain too.
static bool excuse_all(inquiry *q, GArray *known, ulpb_claim *claim) {
  int steps = 0;
  for (guint i = 0; i < known->len; i++) {
    const trial_case *on = &g_array_index(known, trial_case, i);
    const int steps_before = steps;
    for (symptom seen = try_claim(q, on, claim); shows_fault(&seen);) {
      if (steps++ == MOST_STEPS || !excuse_failure(q, on, &seen, claim)) {
        return false;
      }
    }
    trial_case corners;
    if (steps > steps_before && corners_of(q, claim, &corners)) {
      g_array_append_val(known, corners);
    }
  }
  return true;
}

static void narrow_if_all_pass(inquiry *q, const GArray *known, ulpb_claim narrower,
                               ulpb_claim *claim) {
  if (narrower.input_min == -INFINITY && narrower.input_max == INFINITY) {
    narrower.flags &= q->settings->claim.flags | ~ULPB_BOUNDED_DOMAIN;
  }
  g_auto(GStrv) change = claim_words(claim, &narrower);
  bool all_pass = *change;
  EACH_STRUCT(const trial_case, on, known) { all_pass = all_pass && passes(q, on, &narrower); }
  *claim = all_pass ? narrower : *claim;
}

// A later excuse may have made an earlier one needless. The widest go first.
static void drop_needless(inquiry *q, const GArray *known, ulpb_claim *claim) {
  static const struct {
    size_t offset, bytes;
  } FIELDS[] = {{offsetof(ulpb_claim, input_min), sizeof(double)},
                {offsetof(ulpb_claim, input_max), sizeof(double)},
                {offsetof(ulpb_claim, max_absolute), sizeof(double)},
                {offsetof(ulpb_claim, alignment), sizeof(uint32_t)}};
  ulpb_claim own = q->settings->claim;
  if (!(own.flags & ULPB_BOUNDED_DOMAIN)) {
    own.input_min = -INFINITY;
    own.input_max = INFINITY;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
    ulpb_claim narrower = *claim;
    memcpy((char *)&narrower + FIELDS[i].offset, (char *)&own + FIELDS[i].offset, FIELDS[i].bytes);
    narrow_if_all_pass(q, known, narrower, claim);
  }
  for (const struct claim_flag *each = CLAIM_FLAGS; each->flag; each++) {
    ulpb_claim narrower = *claim;
    narrower.flags = (narrower.flags & ~each->flag) | (own.flags & each->flag);
    narrow_if_all_pass(q, known, narrower, claim);
  }
}

static GStrv words_for(const inquiry *q, ulpb_claim claim) {
  const double highest = q->failed->failing.types.input->highest;
  if (claim.input_min == -claim.input_max && claim.input_max >= highest &&
      isfinite(claim.input_max)) {
    claim.input_min = -(claim.input_max = DBL_MAX);
  }
  return claim_words(&q->settings->claim, &claim);
}

static char *options_of(GStrv words) {
  GString *text = g_string_new(NULL);
  for (; *words; words++) {
    g_string_append_printf(text, "%s--claim %s", text->len ? " " : "", *words);
  }
  return g_string_free(text, FALSE);
}

static void trial_case_clear(void *pointer) { problem_clear(&((trial_case *)pointer)->problem); }

// The failures that are known guide the search, since trying everything is slow.
char *find_remedy(const struct ledger *failed, const remedy_settings *settings) {
  if (!may_be_excused(&failed->symptom)) {
    return NULL;
  }
  inquiry q = {.settings = settings, .failed = failed};
  g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(trial_case));
  g_array_set_clear_func(known, trial_case_clear);
  retrial all = {0};
  retrial_take_failure(&all, failed, failed->kernel);
  g_array_append_val(known, all.failing);
  if (can_probe(&q)) {
    const trial_case survey = survey_of(&q);
    g_array_append_val(known, survey);
  }
  ulpb_claim claim = settings->claim;
  for (int round = 0; round < MOST_RETRIALS && excuse_all(&q, known, &claim); round++) {
    drop_needless(&q, known, &claim);
    g_auto(GStrv) words = words_for(&q, claim);
    ulpb_claim as_read = settings->claim;
    // A wrong sign of zero, and nothing else, is a fault and no choice.
    const bool only_sign = g_strv_length(words) == 1 &&
                           claim.max_absolute == for_sign_of_zero(&q) &&
                           claim.max_absolute != settings->claim.max_absolute;
    if (!*words || only_sign || inquiry_is_exhausted(&q) ||
        !claim_amend(words, settings->way, &as_read, NULL)) {
      return NULL;
    }
    all = settings->try_all(&as_read, settings->context);
    if (!shows_fault(&all.symptom)) {
      // A claim that leaves out most of the user's tensor says nothing of it.
      const bool covers = !settings->inputs_are_given ||
                          all.elements >= failed->statistics.count / (settings->is_batch ? 4 : 2);
      return all.passed && covers ? options_of(words) : NULL;
    }
    g_array_append_val(known, all.failing);
    const trial_case *latest = &g_array_index(known, trial_case, known->len - 1);
    if (!may_be_excused(&all.symptom) || passes(&q, latest, &as_read)) {
      return NULL;
    }
  }
  return NULL;
}
