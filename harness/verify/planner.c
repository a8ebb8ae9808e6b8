#include "harness/verify/planner.h"

static void planned_clear(void *pointer) { g_free(((planned *)pointer)->drawn_params); }

planner planner_new(const struct problem *base, plan_scope scope) {
  const uint64_t stream = (uint64_t)base->types.input->code << 8 | base->types.output->code;
  GArray *problems = g_array_new(FALSE, FALSE, sizeof(planned));
  g_array_set_clear_func(problems, planned_clear);
  return (planner){base, scope, {.seed = base->seed, .stream = stream}, problems};
}

const pattern *any_pattern(planner *p) {
  const pattern *list = p->base->op->patterns;
  return &list[random_below(&p->random, pattern_count(list))];
}

const pattern *end_probe(const planner *p) {
  const pattern *each = p->base->op->patterns;
  while (each->name && !each->probes_ends) {
    each++;
  }
  return each->name ? each : p->base->op->patterns;
}

struct placement any_placement(planner *p) {
  const size_t kind = random_below(&p->random, 8);
  const size_t in_place =
      random_below(&p->random, 3) ? 0 : 1 + random_below(&p->random, p->base->op->input_count);
  return (struct placement){.in_place = in_place,
                            .at_start = kind < 2,
                            .gap = kind == 1 || kind == 2 ? 1 + random_below(&p->random, 64) : 0};
}

static void draw_params(planner *p, planned *next, bool wanted) {
  struct problem *problem = &next->problem;
  const operation *op = problem->op;
  if (!problem->params && op->sample_params && (wanted || op->usual_params)) {
    const GPtrArray *choices = problem->param_choices;
    problem->params = next->drawn_params =
        choices ? g_strdup(choices->pdata[random_below(&p->random, choices->len)])
                : op->sample_params(&p->random, problem->types);
  }
}

// Each dimension keeps its extent in at least one of the operation's own inputs.
static void draw_broadcasts(planner *p, struct problem *problem) {
  const size_t dimensions = ((size_t)1 << problem->extents.rank) - 1;
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    const size_t kind = random_below(&p->random, 4);
    problem->broadcast[i] =
        (uint8_t)((kind < 2 ? (kind ? dimensions : 0) : random_bits(&p->random)) & dimensions);
  }
  problem->broadcast[random_below(&p->random, 2)] &=
      (uint8_t)~(problem->broadcast[0] & problem->broadcast[1]);
  parameters params;
  g_free(operation_parse_params(problem->op, problem->params, problem->types, &params));
  for (size_t i = 0; i < MAX_INPUTS; i++) {
    const bool broadcasts = input_role(problem->op, &params, i)->extent == EXTENT_BROADCAST;
    problem->broadcast[i] = broadcasts ? problem->broadcast[i] : 0;
  }
}

planned *add_problem(planner *p, depth least, shape extents, size_t axis, const pattern *source,
                     struct placement placement, bool varied) {
  const operation *op = p->base->op;
  planned next = {.problem = *p->base, .least = least};
  struct problem *problem = &next.problem;
  problem->extents = extents;
  problem->axis = op->along_axis && !op->last_axis_only ? axis : shape_last_axis(&extents);
  problem->source = source;
  problem->placement = placement;
  problem->placement.threads =
      p->base->placement.threads ? p->base->placement.threads : placement.threads;
  problem->placement.in_turn = !p->base->placement.threads && placement.threads;
  problem->seed = 1 + random_below(&p->random, op->has_slow_filter ? FILLER_ZERO : 999999);
  problem->placement.contents =
      placement.contents ? placement.contents : (filler)(problem->seed % FILLER_ZERO);
  problem->twice = random_below(&p->random, 8) == 0 ? shape_elements(&extents) < 100000
                                                    : problem->placement.threads > 1;
  draw_params(p, &next, varied && random_below(&p->random, 2));
  if (varied) {
    draw_broadcasts(p, problem);
  }
  // A sample keeps more of the varied problems, where types and layouts meet, and no huge ones.
  const size_t one_in = p->scope.one_in;
  const bool kept = random_below(&p->random, varied ? (one_in + 3) / 4 : one_in) == 0;
  if (least > p->scope.most || !kept || (one_in > 1 && shape_elements(&extents) > 200000)) {
    planned_clear(&next);
    return NULL;
  }
  g_array_append_val(p->problems, next);
  return &g_array_index(p->problems, planned, p->problems->len - 1);
}

planned *add_unsampled(planner *p, depth least, shape extents, size_t axis, const pattern *source,
                       struct placement placement) {
  const size_t one_in = p->scope.one_in;
  p->scope.one_in = 1;
  planned *next = add_problem(p, least, extents, axis, source, placement, false);
  p->scope.one_in = one_in;
  return next;
}

void put_in_lockstep(planned *next) {
  if (next) {
    const size_t elements = shape_elements(&next->problem.extents);
    next->problem.placement.in_turn = next->problem.twice = false;
    next->problem.rounds =
        elements <= 1 << 17 ? 9 : (elements <= 1 << 20 ? 5 : 1 + (elements <= 1 << 23));
  }
}

shape any_shape(planner *p) {
  shape extents = {.rank = random_below(&p->random, ULPB_MAX_RANK + 1)};
  size_t others = 1;
  for (size_t i = 0; i < extents.rank; i++) {
    extents.extent[i] = 1 + random_below(&p->random, extents.rank <= 3 ? 18 : 3);
    others *= extents.extent[i];
  }
  if (extents.rank) {
    extents.extent[random_below(&p->random, extents.rank)] *=
        1 + random_below(&p->random, MIN(3000 / others + 1, 40));
  }
  return extents;
}

// Blocks of one channel each would be nearly all padding.
layout any_layout(planner *p, const shape *extents) {
  const bool blocks = p->base->op->blocked && extents->rank > 1 && extents->extent[1] > 1;
  return (layout)random_below(&p->random, blocks ? LAYOUT_COUNT : LAYOUT_BLOCKED8);
}
