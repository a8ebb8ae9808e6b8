#include "reference/operations/landmarks.h"

#include <math.h>

// A wave changes sign more often than it is worth following.
enum { MOST_PER_STEP = 4 };

// What a result is like, as a set of these.
enum {
  UNDEFINED = 1,
  NEGATIVE = 2,
  ZERO = 4,
  SUBNORMAL = 8,
  INFINITE = 16,
  ITS_INPUT = 32,
  AT_FIRST_LEVEL = 64, // and a further bit for each other level
};

// Functions level off toward their values here.
static const double LIMITS[] = {-INFINITY, 0, INFINITY};

typedef struct {
  const operation *op;
  const element_type *type;
  double levels[G_N_ELEMENTS(LIMITS)];
  landmarks *found;
  double centre; // an ordinary input at which the function is defined
} survey;

typedef struct {
  double x, y;
  unsigned traits;
} point;

static double rounded_value(const survey *s, double x) {
  long double y = 0;
  const line in = {.length = 1,
                   .input = {&x},
                   .types = {s->type, s->type},
                   .params = &(parameters){0},
                   .context = s->op->context};
  s->op->estimate_long(&in, (long double *[]){&y});
  return type_round(s->type, (double)y);
}

static point point_at(const survey *s, double near) {
  const double x = type_round(s->type, near);
  const double y = rounded_value(s, x);
  unsigned traits = (signbit(y) ? NEGATIVE : 0) | (y == 0 ? ZERO : 0) |
                    (fabs(y) < type_least_normal(s->type) ? SUBNORMAL : 0) |
                    (isinf(y) ? INFINITE : 0) | (y == x ? ITS_INPUT : 0);
  for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++) {
    traits |= y == s->levels[i] ? AT_FIRST_LEVEL << i : 0;
  }
  return (point){.x = x, .y = y, .traits = isnan(y) ? UNDEFINED : traits};
}

// Closes in on a change of traits, or else on a jump. False if there is neither.
static bool bisect(const survey *s, point *low, point *high) {
  for (;;) {
    const point middle = point_at(s, low->x / 2 + high->x / 2);
    const double rise = fabs(high->y - low->y);
    if (middle.x <= low->x || middle.x >= high->x) {
      return low->traits != high->traits || rise > 1024 * type_spacing(s->type, low->y);
    }
    // A smooth function rises about as much in each half.
    const bool is_alike = low->traits == high->traits && middle.traits == low->traits;
    const double first_rise = fabs(middle.y - low->y);
    const double second_rise = fabs(high->y - middle.y);
    if (is_alike && !(MAX(first_rise, second_rise) > 0.6 * rise)) {
      return false;
    }
    *((is_alike ? first_rise > second_rise : middle.traits != low->traits) ? high : low) = middle;
  }
}

static void note_edge_of_domain(const survey *s, point low, point high) {
  value_range *domain = &s->found->domain;
  if (!((low.traits ^ high.traits) & UNDEFINED) || fabs(high.x) > 1024) {
    return;
  }
  if (high.x <= s->centre) {
    domain->lowest = high.x;
  } else {
    domain->highest = MIN(domain->highest, low.x);
  }
}

static void search_step(const survey *s, point from, point to) {
  for (int count = 0; count < MOST_PER_STEP && from.x < to.x; count++) {
    point high = to;
    if (!bisect(s, &from, &high)) {
      return;
    }
    g_array_append_val(s->found->inputs, high.x);
    note_edge_of_domain(s, from, high);
    from = high;
  }
}

// From the least positive number to the greatest, and closest together at ordinary sizes.
static GArray *sizes_to_survey(const element_type *type) {
  GArray *sizes = g_array_new(FALSE, FALSE, sizeof(double));
  for (double size = type_spacing(type, 0); size < type->highest;) {
    g_array_append_val(sizes, size);
    const double octaves = fabs(log2(size));
    size *= octaves < 8 ? 1.05 : (octaves < 150 ? 2 : 256);
  }
  return g_array_append_val(sizes, type->highest);
}

static double find_centre(const survey *s) {
  static const double CANDIDATES[] = {0.5, -0.5, 2, -2, 10, -10, 100, -100};
  size_t i = 0;
  while (i + 1 < G_N_ELEMENTS(CANDIDATES) && isnan(rounded_value(s, CANDIDATES[i]))) {
    i++;
  }
  return CANDIDATES[i];
}

landmarks *landmarks_new(const operation *op, const element_type *type) {
  survey s = {.op = op, .type = type, .found = g_new(landmarks, 1)};
  *s.found = (landmarks){.inputs = g_array_new(FALSE, FALSE, sizeof(double)),
                         .domain = {-INFINITY, INFINITY}};
  s.centre = find_centre(&s);
  for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++) {
    s.levels[i] = rounded_value(&s, LIMITS[i]);
  }
  g_autoptr(GArray) sizes = sizes_to_survey(type);
  const int count = (int)sizes->len;
  point from = point_at(&s, type->lowest);
  for (int i = 1 - count; i <= count; i++) {
    const double size = i ? g_array_index(sizes, double, ABS(i) - 1) : 0;
    const point to = point_at(&s, i < 0 ? -size : size);
    search_step(&s, from, to);
    from = to;
  }
  g_array_append_val(s.found->inputs, type->highest);
  return s.found;
}
