#include "reference/operations/unary_patterns.h"

#include <math.h>

#include "reference/operations/landmarks.h"

typedef struct {
  operation op;
  landmarks *by_type[ULPB_BF16 + 1];
} function_map;

static const landmarks *landmarks_for(const draw *at) {
  function_map *map = at->context;
  landmarks **slot = &map->by_type[at->type->code];
  if (g_once_init_enter(slot)) {
    g_once_init_leave(slot, landmarks_new(&map->op, at->type));
  }
  return *slot;
}

static double in_domain(const draw *at) {
  const value_range domain = landmarks_for(at)->domain;
  if (isfinite(domain.lowest) && isfinite(domain.highest)) {
    return between(domain.lowest, domain.highest, at->uniform);
  }
  if (isfinite(domain.lowest) || isfinite(domain.highest)) {
    const double distance = exp(2 * at->normal);
    return isfinite(domain.lowest) ? domain.lowest + distance : domain.highest - distance;
  }
  return 2 * at->normal;
}

// The one that lies `fraction` of the way through the list, or `later` ones after it.
static double landmark(const draw *at, double fraction, guint later) {
  const GArray *inputs = landmarks_for(at)->inputs;
  return g_array_index(inputs, double,
                       MIN((guint)(fraction * inputs->len) + later, inputs->len - 1));
}

static double at_landmarks(const draw *at) {
  const double x = landmark(at, at->uniform, 0);
  return x + type_spacing(at->type, x) * 3 * at->normal;
}

// A whole line is near one of them, so it takes a path that needs every lane to agree.
static double near_landmark(const draw *at) {
  return landmark(at, at->a, 0) * (1 + signed_power(-at->type->digits, -1, at->uniform));
}

static double between_landmarks(const draw *at) {
  return landmark(at, at->a, 0) * at->uniform + landmark(at, at->a, 1) * (1 - at->uniform);
}

static double each_landmark(const draw *at) {
  return at->index == at->line % at->length ? near_landmark(at) : in_domain(at);
}

const pattern *patterns_of_function(const operation *op) {
  static const pattern OWN[] = {
      PATTERN(in_domain, INPUTS_ORDINARY),
      PATTERN(near_landmark, INPUTS_WIDE),
      PATTERN(between_landmarks, INPUTS_WIDE),
      PATTERN(at_landmarks, INPUTS_SPECIAL),
      PATTERN(each_landmark, INPUTS_SPECIAL, .is_diagonal = true),
  };
  function_map *map = g_new(function_map, 1);
  *map = (function_map){.op = *op};
  GArray *list = g_array_new(TRUE, TRUE, sizeof(pattern));
  g_array_append_vals(list, OWN, G_N_ELEMENTS(OWN));
  g_array_insert_vals(list, 2, UNARY_PATTERNS, (guint)pattern_count(UNARY_PATTERNS));
  for (guint i = 0; i < list->len; i++) {
    g_array_index(list, pattern, i).context = map;
    g_array_index(list, pattern, i).is_coarse = op->has_slow_filter;
  }
  return (const pattern *)g_array_free(list, FALSE);
}
