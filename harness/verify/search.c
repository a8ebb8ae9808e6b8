// Hill climbing toward a kernel's largest error. Each generation is one problem, whose lines are
// mutations of the last generation's worst line.
#include "harness/verify/search.h"

#include <math.h>

#include "reference/random.h"

enum { GENERATION_ELEMENTS = 2048, LEAST_LINES = 64 };

typedef struct {
  struct ledger *ledger;
  struct problem generation;
  random_source random;
  size_t order;
} climb;

static void mutate(climb *c, double *values, size_t length) {
  random_source *random = &c->random;
  double *changed = &values[random_below(random, length)];
  const double neighbour = values[random_below(random, length)];
  const double amount = random_normal(random);
  switch (random_below(random, 5)) {
  case 0: // a few representable numbers away
    *changed += type_spacing(c->generation.types.input, *changed) * 30 * amount;
    break;
  case 1:
    *changed += exp2(-14 * random_uniform(random)) * amount;
    break;
  case 2: // near where its term stops counting in a sum
    *changed = neighbour - 20 * random_uniform(random);
    break;
  case 3:
    *changed = neighbour + 100 * (random_uniform(random) - 0.8);
    break;
  default: // the same line through other table entries
    for (size_t i = 0; i < length; i++) {
      values[i] += amount;
    }
  }
}

// Line 0 is the parent. An empty parent starts from the operation's patterns.
static void breed(climb *c, const GArray *parent, GArray *lines, size_t length) {
  const pattern *patterns = c->generation.op->patterns;
  for (size_t start = 0; start < lines->len; start += length) {
    double *child = &g_array_index(lines, double, start);
    if (!parent->len) {
      const pattern *source = &patterns[random_below(&c->random, MIN(pattern_count(patterns), 4))];
      pattern_fill(source, random_bits(&c->random),
                   (draw){c->generation.types.input, .length = length, .lines = 1}, child);
      continue;
    }
    memcpy(child, parent->data, length * sizeof *child);
    for (size_t changes = start ? 1 + random_below(&c->random, 2) : 0; changes; changes--) {
      mutate(c, child, length);
    }
  }
}

static void climb_at_length(climb *c, size_t length, int generations) {
  const size_t count = MAX(GENERATION_ELEMENTS / length, LEAST_LINES);
  g_autoptr(GArray) parent = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) lines =
      g_array_set_size(g_array_new(FALSE, FALSE, sizeof(double)), count * length);
  c->generation.extents = (shape){2, {count, length}};
  c->generation.axis = 1;
  c->generation.values[0] = lines;
  for (int i = 0; i < generations; i++) {
    breed(c, parent, lines, length);
    g_autoptr(dataset) data = problem_inputs(&c->generation);
    const finding best = ledger_try(c->ledger, &c->generation, data, c->order);
    if (!best.found || best.ulp > best.allowed) {
      return;
    }
    const size_t winner =
        data->op->outputs[best.output].extent == EXTENT_PER_LINE ? best.index : best.index / length;
    g_array_set_size(parent, length);
    data->types.input->decode((char *)data->input[0].elements +
                                  winner * length * data->types.input->bytes,
                              (double *)parent->data, length);
  }
}

void search_worst_case(struct ledger *ledger, const struct problem *base, depth how_deep,
                       size_t order) {
  static const size_t LENGTHS[] = {2, 5, 9, 68};
  static const struct {
    int climbs, generations;
  } EFFORT[] = {[DEPTH_CORE] = {1, 8}, [DEPTH_NATIVE] = {1, 50}, [DEPTH_THOROUGH] = {5, 200}};
  climb c = {.ledger = ledger,
             .generation = *base,
             .random = {.seed = base->seed, .stream = 1},
             .order = order};
  for (size_t i = 0; i < EFFORT[how_deep].climbs * G_N_ELEMENTS(LENGTHS); i++) {
    const size_t length = base->op->along_axis ? LENGTHS[i % G_N_ELEMENTS(LENGTHS)] : 1;
    climb_at_length(&c, length, EFFORT[how_deep].generations);
  }
}
