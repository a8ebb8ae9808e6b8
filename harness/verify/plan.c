#include "harness/verify/plan.h"

#include "harness/verify/plan_large.h"
#include "harness/verify/plan_threads.h"
#include "reports/lists.h"

// Two of the widest tiles (four 2048-bit vectors), and the start of a third.
enum { EVERY_LENGTH_TO = 520, SHORT_LENGTH = 40 };

enum { MOST_DISTINCT_ELEMENTS = 1 << 23 }; // in a shape that the user gives

static void add_on_axis(planner *p, depth least, shape extents, size_t axis, const pattern *source,
                        struct placement placement) {
  add_problem(p, least, extents, axis, source, placement, false);
}

static void add(planner *p, depth least, shape extents, const pattern *source,
                struct placement placement) {
  add_on_axis(p, least, extents, shape_last_axis(&extents), source, placement);
}

static void add_every_length(planner *p) {
  const pattern *plain = p->base->op->patterns;
  for (size_t length = 1; length <= EVERY_LENGTH_TO; length++) {
    planned *row = add_problem(p, DEPTH_CORE, matrix(1, length), 1, plain,
                               (struct placement){.contents = FILLER_NAN}, false);
    if (row) {
      row->tries_tail = true;
    }
    const pattern *hard = any_pattern(p);
    add(p, DEPTH_CORE, matrix(2, length), hard, any_placement(p));
    for (const pattern *each = plain; each->name; each++) {
      const bool native = length <= 4 || random_below(&p->random, length <= 130 ? 6 : 30) == 0;
      add(p, native ? DEPTH_NATIVE : DEPTH_THOROUGH, matrix(3, length), each, any_placement(p));
    }
  }
}

// Faults that need both a certain length and a certain value in the last element or block.
static void add_ends(planner *p) {
  static const size_t VOCABULARIES[] = {21843, 30522, 32000, 50257, 128256, 151936};
  const pattern *probe = end_probe(p);
  if (!probe->probes_ends && !p->base->op->along_axis) {
    return;
  }
  const size_t fewest = p->base->op->along_axis ? 2 : 1; // elementwise rows join into one length
  for (size_t length = 2; length <= 2 * (size_t)EVERY_LENGTH_TO; length++) {
    const size_t lines = length <= EVERY_LENGTH_TO ? END_PROBES : fewest;
    add(p, length <= SHORT_LENGTH ? DEPTH_CORE : DEPTH_NATIVE, matrix(lines, length), probe,
        (struct placement){0});
  }
  for (size_t length = 1088; length <= 8192; length += length < 4096 ? 64 : 512) {
    add(p, DEPTH_NATIVE, matrix(fewest, length), probe, (struct placement){0});
  }
  for (size_t power = 2048; power <= 1 << 17; power *= 2) {
    const size_t lines = power <= 4096 && fewest > 1 ? END_PROBES : fewest;
    for (size_t past = 0; past <= 33; past++) {
      const bool native = past < 2 || (power <= 4096 && (past <= 17 || past % 4 == 0));
      add(p, native ? DEPTH_NATIVE : DEPTH_THOROUGH, matrix(lines, power + past), probe,
          (struct placement){0});
    }
  }
  for (size_t i = 0; i < G_N_ELEMENTS(VOCABULARIES); i++) {
    add(p, DEPTH_NATIVE, matrix(fewest, VOCABULARIES[i]), probe, (struct placement){0});
  }
  add(p, DEPTH_NATIVE, matrix(2, (1 << 19) + 5), probe, (struct placement){0});
}

// Past what a narrow counter or offset can hold.
static void add_large_indices(planner *p) {
  const pattern *plain = p->base->op->patterns;
  add(p, DEPTH_CORE, matrix(1031, 3), plain, (struct placement){0});
  add(p, DEPTH_NATIVE, matrix(4099, 17), plain, (struct placement){0});
  add(p, DEPTH_CORE, matrix(65539, 1), plain, (struct placement){0});
  add(p, DEPTH_NATIVE, matrix(65539, 2), plain, (struct placement){0});
  for (size_t axis = 0; axis < 2; axis++) {
    add_on_axis(p, DEPTH_NATIVE, matrix(5, 67), axis, plain, (struct placement){.far_apart = true});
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
    const size_t lines = each->is_diagonal ? 71 : 8;
    add(p, DEPTH_CORE, matrix(70, 5), each, (struct placement){0});
    add(p, DEPTH_CORE, matrix(lines, 71), each, (struct placement){0});
    add(p, DEPTH_CORE, matrix(lines, 71), each,
        (struct placement){.in_place = 1, .at_start = true});
    add_on_axis(p, DEPTH_CORE, matrix(37, 70), 0, each, any_placement(p));
    add_on_axis(p, DEPTH_CORE, matrix(283, 3), 0, each, any_placement(p));
    add(p, DEPTH_NATIVE, each->is_diagonal ? matrix(263, 263) : matrix(32, 1000), each,
        any_placement(p));
    add(p, DEPTH_THOROUGH, matrix(1031, 1031), each, any_placement(p));
  }
}

static void add_every_misalignment(planner *p) {
  for (size_t gap = 0; gap < 64; gap++) {
    add(p, gap < 32 ? DEPTH_CORE : DEPTH_NATIVE, matrix(2, 131), p->base->op->patterns,
        (struct placement){.at_start = true, .gap = gap});
  }
  // Whole vectors to a row, so that every row has the same alignment.
  for (size_t shift = 1; shift < 16; shift++) {
    const shape extents = matrix(END_PROBES, 144);
    add(p, DEPTH_NATIVE, extents, end_probe(p), (struct placement){.at_start = true, .gap = shift});
    add(p, DEPTH_CORE, extents, end_probe(p), (struct placement){.at_start = true, .skew = shift});
  }
}

static void add_layouts(planner *p) {
  add(p, DEPTH_CORE, matrix(0, 7), p->base->op->patterns, (struct placement){0});
  add(p, DEPTH_CORE, matrix(7, 0), p->base->op->patterns, (struct placement){0});
  for (int round = 0; round < 5000; round++) {
    const shape extents = any_shape(p);
    const size_t axis = random_below(&p->random, MAX(extents.rank, 1));
    struct placement placement = any_placement(p);
    placement.input = round % 2 ? LAYOUT_DENSE : any_layout(p, &extents);
    const layout other = any_layout(p, &extents);
    placement.output = round % 3 || placement.in_place ? placement.input : other;
    const depth least = round < 120 ? DEPTH_CORE : (round < 500 ? DEPTH_NATIVE : DEPTH_THOROUGH);
    add_problem(p, least, extents, axis, any_pattern(p), placement, true);
  }
}

// Against what a kernel keeps by address, shape or size; and call after call, as under `bench`.
static void add_like_calls(planner *p) {
  const shape shapes[] = {matrix(4, 67), matrix(48, 320), matrix(9, 4099)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    for (prior_call prior = PRIOR_NONE; prior < PRIOR_COUNT; prior++) {
      const shape extents =
          matrix(shapes[i].extent[0] + prior, shapes[i].extent[1]); // each its own size
      planned *next = add_problem(p, i == 0 && prior ? DEPTH_CORE : DEPTH_NATIVE, extents, 1,
                                  p->base->op->patterns, (struct placement){0}, false);
      if (next) {
        next->problem.prior = prior;
        next->problem.timed_calls = prior ? 0 : (i ? 20 : 2000);
      }
    }
  }
}

// Dense but for one dimension, so that some can be merged and others cannot.
static void add_slices(planner *p) {
  for (size_t round = 0; round < 240; round++) {
    shape extents = {.rank = 2 + round % 4};
    for (size_t d = 0; d < extents.rank; d++) {
      extents.extent[d] = 2 + random_below(&p->random, d + 1 < extents.rank ? 3 : 36);
    }
    const uint8_t slice = (uint8_t)(2 << round / 4 % (extents.rank - 1));
    const size_t sides = 1 + round / 48 % 3;
    const size_t axis = round / 4 % 5 ? extents.rank - 1 : random_below(&p->random, extents.rank);
    add_problem(p, round < 16 ? DEPTH_CORE : DEPTH_NATIVE, extents, axis, p->base->op->patterns,
                (struct placement){.sliced = {sides & 1 ? slice : 0, sides & 2 ? slice : 0}},
                round >= 144);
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
    if (!p->base->op->last_axis_only) {
      add_on_axis(p, least, matrix(20011, 19), 0, each, any_placement(p));
      add_on_axis(p, least, matrix(100003, 2), 0, each, any_placement(p));
    }
    add(p, p->base->op->along_axis ? least : DEPTH_THOROUGH, matrix(1, 1000003), each,
        any_placement(p));
  }
}

// Kernels guess a line's maximum, or take it in blocks, only from some dozens of vectors on.
static void add_many_long_lines(planner *p) {
  for (const pattern *each = p->base->op->patterns; each->name; each++) {
    if (each->needs_long_lines) {
      add(p, DEPTH_CORE, matrix(60, 403), each, any_placement(p));
      add(p, DEPTH_CORE, matrix(16, 1600), each, any_placement(p));
      add_on_axis(p, DEPTH_CORE, matrix(403, 35), 0, each, any_placement(p));
      add(p, DEPTH_NATIVE, matrix(128, 1031), each, any_placement(p));
      add(p, DEPTH_NATIVE, matrix(32, 8209), each, any_placement(p));
    }
  }
}

static void add_longest_lines(planner *p) {
  for (const pattern *each = p->base->op->patterns; each->name && p->base->op->along_axis; each++) {
    if (each->wears_sum) {
      const bool hardest = strcmp(each->name, "plateau") == 0 && only_f32(p->base->types) &&
                           p->base->op->input_count + p->base->op->optional_count == 1;
      add(p, hardest ? DEPTH_NATIVE : DEPTH_THOROUGH, matrix(1, 10000019), each,
          (struct placement){0});
    }
  }
}

// In a row, so that the few problems of one pattern go to different sites.
static void deal_turns(GArray *problems) {
  size_t turn = 0;
  EACH_STRUCT(planned, each, problems) {
    turn += each->least == DEPTH_CORE && !each->tries_tail;
    each->turn = MAX(turn, 1);
  }
}

GArray *plan_generated(const struct problem *base, plan_scope scope) {
  planner p = planner_new(base, scope);
  add_every_length(&p);
  add_every_pattern(&p);
  add_many_short_lines(&p);
  if (!scope.ignores_alignment) {
    add_every_misalignment(&p);
  }
  add_layouts(&p);
  add_slices(&p);
  add_split_work(&p);
  add_ends(&p);
  add_large_indices(&p);
  add_many_long_lines(&p);
  add_long_lines(&p);
  add_longest_lines(&p);
  add_like_calls(&p);
  add_races(&p);
  add_large_tensors(&p);
  deal_turns(p.problems);
  return p.problems;
}

GArray *plan_for_shape(const struct problem *base) {
  planner p = planner_new(base, (plan_scope){.most = DEPTH_NATIVE, .one_in = 1});
  for (const pattern *each = base->op->patterns; each->name; each++) {
    const struct placement placement = any_placement(&p);
    add_on_axis(&p, DEPTH_CORE, base->extents, base->axis, each,
                each == base->op->patterns ? (struct placement){.contents = FILLER_NAN}
                                           : placement);
  }
  add_races_on_shape(&p);
  for (guint i = 0; i < p.problems->len && shape_elements(&base->extents) > MOST_DISTINCT_ELEMENTS;
       i++) {
    repeat_lines(&g_array_index(p.problems, planned, i).problem);
  }
  return p.problems;
}
