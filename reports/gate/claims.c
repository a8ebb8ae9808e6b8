#include "reports/gate/claims.h"

#include <math.h>

#include "reports/groups.h"

typedef struct {
  double low, high;
} range;

// From "[-87, 88]". A claim with no domain holds everywhere.
static range domain_of(const json_t *claim) {
  const char *text = text_at(claim, "domain");
  const char *comma = strchr(text, ',');
  return comma ? (range){g_ascii_strtod(text + 1, NULL), g_ascii_strtod(comma + 1, NULL)}
               : (range){-INFINITY, INFINITY};
}

char *claim_loosening(const json_t *before, const json_t *after) {
  g_autoptr(GString) ways = g_string_new(NULL);
  const double bound = number_at(before, "max_ulp");
  if (bound >= 0 && isnan(number_at(after, "max_ulp"))) {
    g_string_append_printf(ways, "; drops its bound of %g", bound);
  } else if (number_at(after, "max_ulp") > bound) {
    g_string_append_printf(ways, "; raises max_ulp from %g to %g", bound,
                           number_at(after, "max_ulp"));
  }
  for (const char *const *ability = FIELDS("in_place", "strided", "optional_params", "blocked");
       *ability; ability++) {
    if (flag_at(before, *ability) && !flag_at(after, *ability)) {
      g_string_append_printf(ways, "; drops %s", *ability);
    }
  }
  // With no bound, a kernel had these two already.
  for (const char *const *excuse = FIELDS("flushes_subnormals", "rounds_difference"); *excuse;
       excuse++) {
    if (bound >= 0 && !flag_at(before, *excuse) && flag_at(after, *excuse)) {
      g_string_append_printf(ways, "; adds %s", *excuse);
    }
  }
  for (const char *const *need = FIELDS("alignment", "overread", "sum_depth"); *need; need++) {
    const double earlier = fmax(number_at(before, *need), 0);
    if (number_at(after, *need) > earlier) {
      g_string_append_printf(ways, "; raises %s from %g to %g", *need, earlier,
                             number_at(after, *need));
    }
  }
  if (domain_of(after).low > domain_of(before).low ||
      domain_of(after).high < domain_of(before).high) {
    g_string_append_printf(ways, "; narrows its domain to %s", text_at(after, "domain"));
  }
  return ways->len ? g_strdup(ways->str + strlen("; ")) : NULL;
}
