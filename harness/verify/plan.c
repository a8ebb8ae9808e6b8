#include "harness/verify/plan.h"

#include "reference/random.h"

// Two of the widest tiles (four 2048-bit vectors), and the start of a third.
enum { EVERY_LENGTH_TO = 520, SHORT_LENGTH = 40, SWEEP_CHUNK = 1 << 15 };

typedef struct {
  const problem *base;
  depth most;
  random_source random;
  GArray *problems;
} planner;

static planner planner_new(const problem *base, depth most) {
  return (planner){base, most, {.seed = base->seed}, g_array_new(FALSE, FALSE, sizeof(planned))};
}

static shape matrix(size_t rows, size_t columns) { return (shape){2, {rows, columns}}; }

static const pattern *any_pattern(planner *p) {
  const pattern *list = p->base->op->patterns;
  return &list[random_below(&p->random, pattern_count(list))];
}

// Mostly hard against the guard page after the tensor, where a tail goes wrong.
static placement any_placement(planner *p) {
  const size_t kind = random_below(&p->random, 8);
  return (placement){.in_place = random_below(&p->random, 3) == 0,
                     .at_start = kind < 2,
                     .gap = kind == 1 || kind == 2 ? 1 + random_below(&p->random, 64) : 0};
}

// Draws the same numbers at any depth, so that a deeper plan only adds to a shallower one.
static void add_on_axis(planner *p, depth least, shape extents, size_t axis, const pattern *source,
                        placement where) {
  planned next = {*p->base, least};
  next.what.extents = extents;
  next.what.axis = p->base->op->along_axis ? axis : shape_last_axis(&extents);
  next.what.source = source;
  next.what.where = where;
  next.what.seed = 1 + random_below(&p->random, 999999);
  if (least <= p->most) {
    g_array_append_val(p->problems, next);
  }
}

static void add(planner *p, depth least, shape extents, const pattern *source, placement where) {
  add_on_axis(p, least, extents, shape_last_axis(&extents), source, where);
}

static void add_every_length(planner *p) {
  const pattern *plain = p->base->op->patterns;
  for (size_t length = 1; length <= EVERY_LENGTH_TO; length++) {
    add(p, DEPTH_CORE, matrix(1, length), plain, (placement){0});
    const pattern *hard = any_pattern(p);
    add(p, DEPTH_CORE, matrix(2, length), hard, any_placement(p));
    for (const pattern *each = plain; each->name; each++) {
      const bool native = length <= 4 || random_below(&p->random, length <= 130 ? 6 : 30) == 0;
      add(p, native ? DEPTH_NATIVE : DEPTH_THOROUGH, matrix(3, length), each, any_placement(p));
    }
  }
}

// Enough short lines for a kernel that takes a line per lane.
static void add_many_short_lines(planner *p) {
  for (size_t length = 1; length <= SHORT_LENGTH; length++) {
    for (int round = 0; round < 8; round++) {
      const size_t lines = 64 + random_below(&p->random, round ? 300 : 40);
      const pattern *source = any_pattern(p);
      add(p, round ? DEPTH_NATIVE : DEPTH_CORE, matrix(lines, length), source, any_placement(p));
    }
  }
}

static void add_every_pattern(planner *p) {
  for (const pattern *each = p->base->op->patterns; each->name; each++) {
    const size_t lines = each->walks ? 71 : 8;
    add(p, DEPTH_CORE, matrix(70, 5), each, (placement){0});
    add(p, DEPTH_CORE, matrix(lines, 71), each, (placement){0});
    add(p, DEPTH_CORE, matrix(lines, 71), each, (placement){.in_place = true, .at_start = true});
    add_on_axis(p, DEPTH_CORE, matrix(37, 70), 0, each, any_placement(p));
    add(p, DEPTH_NATIVE, each->walks ? matrix(263, 263) : matrix(32, 1000), each, any_placement(p));
    add(p, DEPTH_THOROUGH, matrix(1031, 1031), each, any_placement(p));
  }
}

static void add_every_misalignment(planner *p) {
  for (size_t gap = 0; gap < 64; gap++) {
    add(p, gap < 32 ? DEPTH_CORE : DEPTH_NATIVE, matrix(2, 131), p->base->op->patterns,
        (placement){.at_start = true, .gap = gap});
  }
}

// Up to about 3000 elements, with one long dimension anywhere.
static shape any_shape(planner *p) {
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

static void add_layouts(planner *p) {
  add(p, DEPTH_CORE, matrix(0, 7), p->base->op->patterns, (placement){0});
  add(p, DEPTH_CORE, matrix(7, 0), p->base->op->patterns, (placement){0});
  for (int round = 0; round < 5000; round++) {
    const shape extents = any_shape(p);
    const size_t axis = random_below(&p->random, MAX(extents.rank, 1));
    placement where = any_placement(p);
    where.input = round % 2 ? LAYOUT_DENSE : (layout)random_below(&p->random, LAYOUT_COUNT);
    const layout other = (layout)random_below(&p->random, LAYOUT_COUNT);
    where.output = round % 4 || where.in_place ? where.input : other;
    const depth least = round < 120 ? DEPTH_CORE : (round < 500 ? DEPTH_NATIVE : DEPTH_THOROUGH);
    add_on_axis(p, least, extents, axis, any_pattern(p), where);
  }
}

static void add_long_lines(planner *p) {
  for (size_t power = 1024; power <= 1 << 17; power *= 2) {
    for (size_t length = power - 1; length <= power + 1; length++) {
      const pattern *source = any_pattern(p);
      add(p, power <= 4096 ? DEPTH_CORE : DEPTH_NATIVE, matrix(power <= 4096 ? 2 : 1, length),
          source, any_placement(p));
    }
  }
  for (const pattern *each = p->base->op->patterns; each->name; each++) {
    const depth least = each->wears_sum ? DEPTH_NATIVE : DEPTH_THOROUGH;
    add(p, each->wears_sum ? DEPTH_CORE : DEPTH_NATIVE, matrix(1, 20011), each, any_placement(p));
    add_on_axis(p, least, matrix(20011, 19), 0, each, any_placement(p));
    add_on_axis(p, least, matrix(100003, 2), 0, each, any_placement(p));
    add(p, least, matrix(1, 1000003), each, any_placement(p));
  }
  for (const pattern *each = p->base->op->patterns; each->name && p->base->op->along_axis; each++) {
    if (each->wears_sum) {
      const bool hardest = strcmp(each->name, "plateau") == 0;
      add(p, hardest ? DEPTH_NATIVE : DEPTH_THOROUGH, matrix(1, 10000019), each, (placement){0});
    }
  }
}

GArray *plan_generated(const problem *base, depth most) {
  planner p = planner_new(base, most);
  add_every_length(&p);
  add_every_pattern(&p);
  add_many_short_lines(&p);
  add_every_misalignment(&p);
  add_layouts(&p);
  add_long_lines(&p);
  return p.problems;
}

GArray *plan_for_shape(const problem *base) {
  planner p = planner_new(base, DEPTH_CORE);
  for (const pattern *each = base->op->patterns; each->name; each++) {
    const placement where = any_placement(&p);
    add_on_axis(&p, DEPTH_CORE, base->extents, base->axis, each,
                each == base->op->patterns ? (placement){0} : where);
  }
  return p.problems;
}

GArray *plan_exhaustive(const problem *base) {
  GArray *problems = g_array_new(FALSE, FALSE, sizeof(planned));
  planned next = {*base, DEPTH_CORE};
  next.what.extents = (shape){1, {SWEEP_CHUNK}};
  for (; next.what.first_bits >> 8 * base->types.input->bytes == 0;
       next.what.first_bits += SWEEP_CHUNK) {
    g_array_append_val(problems, next);
  }
  return problems;
}
