#include "reports/gate/claims.h"

#include <inttypes.h>
#include <math.h>

#define STORED_ROUNDING 1e-9     // of a number in a result file, relative
#define OLD_DOMAIN_ROUNDING 5e-6 // half a unit in the sixth digit

// By more than `rounding`, which is relative.
static bool rises(double before, double after, double rounding) {
  return after > before && !(isfinite(before) && after - before <= rounding * fabs(before));
}

bool domains_are_rounded(const struct claim *before, const struct claim *after) {
  return (before->flags & after->flags & ULPB_BOUNDED_DOMAIN) &&
         (before->domain_is_rounded || after->domain_is_rounded);
}

// A claim with no domain holds everywhere, and for NaN too.
static bool narrows_domain(const struct claim *before, const struct claim *after) {
  const double rounding = domains_are_rounded(before, after) ? OLD_DOMAIN_ROUNDING : 0;
  return (after->flags & ULPB_BOUNDED_DOMAIN) &&
         (!(before->flags & ULPB_BOUNDED_DOMAIN) ||
          rises(before->input_min, after->input_min, rounding) ||
          rises(-before->input_max, -after->input_max, rounding));
}

static void compare_flags(GString *ways, const struct claim *before, const struct claim *after) {
  for (const struct claim_flag *each = CLAIM_FLAGS; each->flag; each++) {
    const bool excuses =
        each->effect == FLAG_EXCUSE || (each->effect == FLAG_BOUND_EXCUSE && before->max_ulp >= 0);
    if (each->effect == FLAG_ABILITY && (before->flags & ~after->flags & each->flag)) {
      g_string_append_printf(ways, "; drops %s", each->name);
    } else if (excuses && (after->flags & ~before->flags & each->flag)) {
      g_string_append_printf(ways, "; adds %s", each->name);
    }
  }
}

static void compare_counts(GString *ways, const struct claim *before, const struct claim *after) {
  for (const struct claim_count *each = CLAIM_COUNTS; each->name; each++) {
    if (claim_count_in(after, each) > claim_count_in(before, each)) {
      g_string_append_printf(ways, "; raises %s from %" PRIu64 " to %" PRIu64, each->name,
                             claim_count_in(before, each), claim_count_in(after, each));
    }
  }
}

char *claim_loosening(const struct claim *before, const struct claim *after) {
  g_autoptr(GString) ways = g_string_new(NULL);
  const bool had_bound = before->max_ulp >= 0;
  if (had_bound && !(after->max_ulp >= 0)) {
    g_string_append_printf(ways, "; drops its bound of %.10g", before->max_ulp);
  } else if (had_bound && rises(before->max_ulp, after->max_ulp, STORED_ROUNDING)) {
    g_string_append_printf(ways, "; raises max_ulp from %.10g to %.10g", before->max_ulp,
                           after->max_ulp);
  }
  if (rises(fmax(before->max_absolute, 0), after->max_absolute, STORED_ROUNDING)) {
    g_string_append_printf(ways, "; raises max_absolute from %.10g to %.10g",
                           fmax(before->max_absolute, 0), after->max_absolute);
  }
  compare_flags(ways, before, after);
  compare_counts(ways, before, after);
  if (narrows_domain(before, after)) {
    g_autofree char *domain = claim_domain_text(after);
    g_string_append_printf(ways, "; narrows its domain to %s", domain);
  }
  return ways->len ? g_strdup(ways->str + strlen("; ")) : NULL;
}
