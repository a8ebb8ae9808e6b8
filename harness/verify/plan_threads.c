#include "harness/verify/plan_threads.h"

enum { MOST_TRIED_THREADS = 64 };

typedef struct {
  shape extents;
  size_t axis;
} split;

// Large enough to be split: across lines, and within one.
static const split SPLITS[] = {{{2, {67, 517}}, 1},
                               {{2, {1, 66047}}, 1},
                               {{3, {3, 41, 301}}, 1},
                               {{2, {2, 33001}}, 1},
                               {{3, {2, 900, 21}}, 0}};

static void add_layouts_on_threads(planner *p) {
  for (size_t round = 0; round < 100; round++) {
    const split *kind = &SPLITS[round % G_N_ELEMENTS(SPLITS)];
    struct placement placement = any_placement(p);
    placement.threads = 2 + random_below(&p->random, round % 4 == 3 ? MOST_TRIED_THREADS - 1 : 3);
    placement.input = placement.output =
        round / G_N_ELEMENTS(SPLITS) % 2 ? any_layout(p, &kind->extents) : LAYOUT_DENSE;
    const depth least = round < 2 ? DEPTH_CORE : (round < 20 ? DEPTH_NATIVE : DEPTH_THOROUGH);
    add_problem(p, least, kind->extents, kind->axis, any_pattern(p), placement,
                round >= G_N_ELEMENTS(SPLITS));
  }
}

void add_split_work(planner *p) {
  add_layouts_on_threads(p);
  for (size_t threads = 2; threads <= MOST_TRIED_THREADS; threads++) {
    // Rows that leave a remainder, and none; too few rows; and too few elements.
    const shape shapes[] = {matrix(2 * threads + 1 + random_below(&p->random, threads - 1), 67),
                            matrix(threads, 40), matrix(1 + threads / 2 - threads % 2, 263),
                            matrix(1, 64 * threads + 7 * (threads % 3)), matrix(1, threads - 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
      const depth least = i == 0 && threads % 16 == 3 ? DEPTH_CORE : DEPTH_NATIVE;
      add_problem(p, least, shapes[i], 1, i == 0 ? p->base->op->patterns : end_probe(p),
                  (struct placement){.threads = threads, .in_place = (threads / 2 + i) % 2}, false);
    }
  }
}

// The plainest pattern shows a lost term. A lost maximum is only another shift, unless it towers.
static const pattern *lone_peak(const planner *p) {
  const pattern *each = p->base->op->patterns;
  while (each->name && !each->is_diagonal) {
    each++;
  }
  return each->name ? each : p->base->op->patterns;
}

static void add_race(planner *p, depth least, split on, size_t threads, const pattern *source) {
  put_in_lockstep(add_problem(p, least, on.extents, on.axis, source,
                              (struct placement){.threads = threads}, false));
}

void add_races(planner *p) {
  static const struct {
    split on;
    size_t threads;
  } PLAIN[] = {{{{2, {8, 250}}, 1}, 2},    {{{2, {1, 4099}}, 1}, 4},    {{{2, {67, 517}}, 1}, 3},
               {{{2, {1, 70001}}, 1}, 2},  {{{2, {1031, 33}}, 1}, 16},  {{{2, {8209, 10}}, 1}, 40},
               {{{2, {3, 33001}}, 1}, 8},  {{{3, {3, 41, 301}}, 1}, 4}, {{{2, {9, 4096}}, 1}, 5},
               {{{2, {128, 1024}}, 1}, 64}},
    PEAKED[] = {{{{2, {4, 1100}}, 1}, 2}, {{{2, {1, 70001}}, 1}, 2}, {{{2, {2, 9001}}, 1}, 6}};
  for (size_t i = 0; i < G_N_ELEMENTS(PLAIN); i++) {
    add_race(p, i < 2 ? DEPTH_CORE : DEPTH_NATIVE, PLAIN[i].on, PLAIN[i].threads,
             p->base->op->patterns);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(PEAKED) && p->base->op->along_axis; i++) {
    add_race(p, DEPTH_NATIVE, PEAKED[i].on, PEAKED[i].threads, lone_peak(p));
  }
}

// The user's number of threads replaces these.
void add_races_on_shape(planner *p) {
  const struct problem *base = p->base;
  const split on = {base->extents, base->axis};
  if (base->placement.threads != 1) {
    add_race(p, DEPTH_CORE, on, 7, base->op->patterns);
    add_race(p, DEPTH_NATIVE, on, 2, base->op->along_axis ? lone_peak(p) : base->op->patterns);
  }
}
