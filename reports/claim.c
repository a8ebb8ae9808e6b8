#include "reports/claim.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_CLAIMED_BYTES = 4096 };

#define MOST_STORED 1e300 // a file cannot hold an infinity, and the gate must still see it

const struct claim_flag CLAIM_FLAGS[] = {
    {ULPB_ROUNDS_DIFFERENCE, "rounds_difference", " + rounding of x - max", FLAG_BOUND_EXCUSE,
     .stored_if_off = true},
    {ULPB_FLUSHES_SUBNORMALS, "flushes_subnormals", ", flushes", FLAG_BOUND_EXCUSE,
     .stored_if_off = true},
    {ULPB_FLUSHES_INPUTS, "flushes_inputs", ", flushes inputs", .effect = FLAG_EXCUSE},
    {ULPB_NO_NAN, "no_nan", ", no NaN", .effect = FLAG_EXCUSE},
    {ULPB_IN_PLACE, "in_place", ", in place", FLAG_ABILITY, .stored_if_off = true},
    {ULPB_STRIDED, "strided", ", strided", FLAG_ABILITY, .stored_if_off = true},
    {ULPB_OPTIONAL_PARAMS, "optional_params", .effect = FLAG_ABILITY, .stored_if_off = true},
    {ULPB_BLOCKED, "blocked", .effect = FLAG_ABILITY, .stored_if_off = true},
    {ULPB_SAME_BITS, "same_bits", .effect = FLAG_NEUTRAL},
    {0}};

#define COUNT(member, shown, limit)                                                                \
  {.name = #member,                                                                                \
   .words = (shown),                                                                               \
   .declared = offsetof(ulpb_claim, member),                                                       \
   .stored = offsetof(struct claim, member),                                                       \
   .most = (limit)}

const struct claim_count CLAIM_COUNTS[] = {
    COUNT(alignment, ", aligned to", MOST_CLAIMED_BYTES),
    COUNT(overread, ", over-reads", MOST_CLAIMED_BYTES),
    COUNT(output_overread, ", over-reads output", MOST_CLAIMED_BYTES),
    COUNT(sum_depth, NULL, UINT32_MAX),
    {0}};

struct claim claim_of(const ulpb_claim *claim) {
  struct claim stored = {.exists = true,
                         .flags = claim->flags,
                         .max_ulp = claim->max_ulp < 0 ? NAN : claim->max_ulp,
                         .max_absolute =
                             claim->max_absolute > 0 ? MIN(claim->max_absolute, MOST_STORED) : NAN,
                         .input_min = claim->input_min,
                         .input_max = claim->input_max};
  for (const struct claim_count *each = CLAIM_COUNTS; each->name; each++) {
    G_STRUCT_MEMBER(uint64_t, &stored, each->stored) =
        G_STRUCT_MEMBER(uint32_t, claim, each->declared);
  }
  return stored;
}

// A limit that is a float was most likely written as one, so a float's digits will do.
static int digits_of(double limit) {
  const bool is_float = fabs(limit) <= FLT_MAX && (float)limit == limit;
  int digits = 6;
  for (; digits < DBL_DECIMAL_DIG; digits++) {
    g_autofree char *text = g_strdup_printf("%.*g", digits, limit);
    if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == limit) {
      break;
    }
  }
  return digits;
}

char *claim_domain_text(const struct claim *claim) {
  return g_strdup_printf("[%.*g, %.*g]", digits_of(claim->input_min), claim->input_min,
                         digits_of(claim->input_max), claim->input_max);
}

char *claim_text(const struct claim *claim, const char *unit) {
  GString *text = g_string_new("textbook");
  if (claim->max_ulp >= 0) {
    g_string_printf(text, "%g %s", claim->max_ulp, unit);
  }
  if (claim->max_absolute > 0) {
    g_string_append_printf(text, " or %g absolute", claim->max_absolute);
  }
  for (const struct claim_flag *each = CLAIM_FLAGS; each->flag; each++) {
    g_string_append(text, each->words && (claim->flags & each->flag) ? each->words : "");
  }
  for (const struct claim_count *each = CLAIM_COUNTS; each->name; each++) {
    if (each->words && claim_count_in(claim, each)) {
      g_string_append_printf(text, "%s %" PRIu64 " B", each->words, claim_count_in(claim, each));
    }
  }
  if (claim->flags & ULPB_BOUNDED_DOMAIN) {
    g_autofree char *domain = claim_domain_text(claim);
    g_string_append_printf(text, ", on %s", domain);
  }
  return g_string_free(text, FALSE);
}
