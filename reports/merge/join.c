#include "reports/merge/join.h"

#include <math.h>

#include "reports/backward_steps.h"
#include "reports/predicates.h"
#include "reports/record.h"

// The partial result of lowest rank gives the verdict. A pass outranks a shard whose own problems
// were all refused or outside the domain, but no other skip. An accepted failure hides no other.
static double verdict_rank(const struct result *partial) {
  enum { FAILED, INCONCLUSIVE, ACCEPTED, SKIPPED, PASSED, REFUSED, NOTHING_JUDGED };
  if (is_failure(partial)) {
    return is_accepted(partial) ? ACCEPTED : FAILED;
  }
  if (!is_skipped(partial)) {
    return is_inconclusive(partial) ? INCONCLUSIVE : PASSED;
  }
  if (partial->reason_code == REASON_REFUSED) {
    return REFUSED;
  }
  return partial->reason_code == REASON_NOTHING_JUDGED ? NOTHING_JUDGED : SKIPPED;
}

static double order_of(const struct witness *witness) {
  return witness->order < 0 ? NAN : (double)witness->order;
}
static double failure_order(const struct result *partial) { return order_of(&partial->failure); }
static double worst_order(const struct result *partial) { return order_of(&partial->worst); }
static double error_rank(const struct result *partial) { return -partial->max_ulp; }

static double joint_mean(double mean, uint64_t count, double other, uint64_t others) {
  return !count ? other
         : !others
             ? mean
             : (mean * (double)count + other * (double)others) / ((double)count + (double)others);
}

// One of a result's arrays: where it is, how its entries sort, and how to combine two that tie.
typedef struct {
  size_t offset;
  GCompareFunc compare;
  void (*absorb)(void *entry, const void *other);
} list_rule;

static int compare_bins(const void *a, const void *b) {
  return compare_numbers(((const struct bin *)a)->at, ((const struct bin *)b)->at);
}

static void add_counts(void *entry, const void *other) {
  struct bin *bin = entry;
  bin->count = CLAMP(bin->count, 0, INT64_MAX / 2) +
               CLAMP(((const struct bin *)other)->count, 0, INT64_MAX / 2);
}

// NaN, which a file gives for an infinite error, wins.
static void keep_largest(void *entry, const void *other) {
  struct bin *bin = entry;
  const double error = ((const struct bin *)other)->max_ulp;
  bin->max_ulp = compare_numbers(error, bin->max_ulp) > 0 ? error : bin->max_ulp;
}

static int compare_figures(const void *a, const void *b) {
  return strcmp(((const struct figure *)a)->name, ((const struct figure *)b)->name);
}

static void keep_largest_figure(void *entry, const void *other) {
  struct figure *figure = entry;
  figure->value = fmax(figure->value, ((const struct figure *)other)->value);
}

static void add_part(void *entry, const void *other) {
  struct part *part = entry;
  const struct part *more = other;
  part->max_ulp = fmax(part->max_ulp, more->max_ulp);
  part->mean_ulp = joint_mean(part->mean_ulp, part->elements, more->mean_ulp, more->elements);
  part->lines += more->lines;
  part->elements += more->elements;
  part->sample += more->sample;
}

static const list_rule LIST_RULES[] = {
    {offsetof(struct result, histogram), compare_bins, add_counts},
    {offsetof(struct result, error_by_input), compare_bins, keep_largest},
    {offsetof(struct result, error_by_length), compare_bins, keep_largest},
    {offsetof(struct result, figures), compare_figures, keep_largest_figure},
    {offsetof(struct result, outputs), compare_parts, add_part},
    {offsetof(struct result, parts), compare_parts, add_part},
};

static GArray *list_of(const struct result *result, const list_rule *rule) {
  return G_STRUCT_MEMBER(GArray *, result, rule->offset);
}

// Every kind of entry starts with its `unknown`, and owns nothing else.
static void join_lists(struct result *joined, const GPtrArray *partials, const list_rule *rule) {
  GArray *list = list_of(joined, rule);
  const size_t size = g_array_get_element_size(list);
  for (guint i = 0; i < list->len; i++) {
    json_decref(*(json_t **)(list->data + i * size));
  }
  g_array_set_size(list, 0);
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, size);
  EACH_RESULT(partial, partials) {
    g_array_append_vals(all, list_of(partial, rule)->data, list_of(partial, rule)->len);
  }
  g_array_sort(all, rule->compare);
  for (guint i = 0; i < all->len; i++) {
    const char *next = all->data + i * size;
    if (i && rule->compare(next - size, next) == 0) {
      rule->absorb(list->data + (list->len - 1) * size, next);
    } else {
      g_array_append_vals(list, next, 1);
      json_incref(*(json_t *const *)next);
    }
  }
}

static void add_partial(struct result *joined, const struct result *partial) {
  joined->mean_ulp =
      joint_mean(joined->mean_ulp, joined->elements, partial->mean_ulp, partial->elements);
  joined->problems += partial->problems;
  joined->elements += partial->elements;
  joined->flushed += partial->flushed;
  joined->refused += partial->refused;
  joined->sample += partial->sample;
  joined->raw_max_ulp = fmax(joined->raw_max_ulp, partial->raw_max_ulp);
  joined->budget_used = fmax(joined->budget_used, partial->budget_used);
  joined->bound_ulp = fmax(joined->bound_ulp, partial->bound_ulp);
  joined->bound = joined->bound ? joined->bound : partial->bound;
  joined->error_input = *joined->error_input ? joined->error_input : partial->error_input;
  joined->sample_name = *joined->sample_name ? joined->sample_name : partial->sample_name;
  EACH_TEXT(kind, partial->failure_kinds) { add_sorted_text(joined->failure_kinds, kind); }
  keep_unknown(&joined->unknown, partial->unknown);
}

static int in_run_order(const void *first, const void *second, void *ranks) {
  const struct part *a = first;
  const struct part *b = second;
  const int by_output = GPOINTER_TO_INT(g_hash_table_lookup(ranks, a->output)) -
                        GPOINTER_TO_INT(g_hash_table_lookup(ranks, b->output));
  return by_output ? by_output : (a->length > b->length) - (a->length < b->length);
}

// A run lists outputs in the operation's order, and their parts by length.
static void restore_order(struct result *joined, const GPtrArray *partials) {
  g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
  EACH_RESULT(partial, partials) {
    EACH_STRUCT(struct part, output, partial->outputs) {
      const int rank = GPOINTER_TO_INT(g_hash_table_lookup(ranks, output->output));
      g_hash_table_insert(ranks, (void *)output->output,
                          GINT_TO_POINTER(MAX(rank, (int)output_index)));
    }
  }
  g_array_sort_with_data(joined->outputs, in_run_order, ranks);
  g_array_sort_with_data(joined->parts, in_run_order, ranks);
}

struct result *join_partials(const GPtrArray *partials) {
  const struct result *deciding = lowest(partials, verdict_rank, failure_order);
  struct result *joined = result_copy(deciding);
  if (partials->len == 1 || joined->kind == KIND_BENCH) {
    return joined;
  }
  const struct result *worst = lowest(partials, error_rank, worst_order);
  joined->max_ulp = worst->max_ulp;
  witness_assign(&joined->worst, &worst->worst);
  g_autoptr(GPtrArray) notes = g_ptr_array_new();
  EACH_RESULT(partial, partials) {
    g_ptr_array_extend(notes, partial->notes, NULL, NULL);
    if (partial != deciding) {
      add_partial(joined, partial);
    }
  }
  g_ptr_array_unref(joined->notes);
  joined->notes = distinct_texts(notes);
  EACH_RESULT(partial, partials) {
    if (partial != deciding) {
      backward_steps_add(joined, &partial->backward_steps);
    }
  }
  for (size_t i = 0; i < G_N_ELEMENTS(LIST_RULES); i++) {
    join_lists(joined, partials, &LIST_RULES[i]);
  }
  restore_order(joined, partials);
  return joined;
}
