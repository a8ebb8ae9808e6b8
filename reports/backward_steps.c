#include "reports/backward_steps.h"

static double number_in(const char *text) { return g_ascii_strtod(text, NULL); }

const char *backward_steps_note(const struct backward_steps *steps) {
  if (!steps->count) {
    return "";
  }
  return intern_format("is not monotonic: it steps backwards %s, first after %.9g, and furthest "
                       "after %.9g, by %.4g ULP",
                       count_text(steps->count, "time"), number_in(steps->first),
                       number_in(steps->largest), steps->largest_ulp);
}

void backward_steps_add(struct result *result, const struct backward_steps *more) {
  struct backward_steps *own = &result->backward_steps;
  if (!more->count) {
    return;
  }
  g_ptr_array_remove(result->notes, (void *)backward_steps_note(own));
  g_ptr_array_remove(result->notes, (void *)backward_steps_note(more));
  if (!own->count || number_in(more->first) < number_in(own->first)) {
    own->first = more->first;
  }
  if (!own->count || more->largest_ulp > own->largest_ulp ||
      (more->largest_ulp == own->largest_ulp &&
       number_in(more->largest) < number_in(own->largest))) {
    own->largest = more->largest;
    own->largest_ulp = more->largest_ulp;
  }
  own->count += more->count;
  add_text(result->notes, "%s", backward_steps_note(own));
}
