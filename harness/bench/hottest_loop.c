// Instructions are numbered in the order in which they first ran. The loop that instruction h heads
// is the strongly connected component of h among those from h up. It holds the loops inside it.
// A function with two callers also heads such a component, which the next loop out takes over.
#include "harness/bench/hottest_loop.h"

#include "reports/lists.h"

// In bytes. A smaller gap is taken for code of the same function that did not run.
enum { MOST_GAP = 1024 };

typedef struct {
  GArray *successors; // of guint
  guint reaches;      // the last head, plus 1, that it was seen to reach
  guint reached_from; // the same, of those that also reach it
  guint innermost;    // the head, plus 1, of the smallest loop that holds it
  bool starts_function;
} node;

static const profiled_instruction *instruction_at(const call_profile *profile, guint index) {
  return profile->instructions->pdata[index];
}

// It never went on to the instruction after it, which yet ran as often.
static bool acts_as_call(const profiled_instruction *each, guint index, GHashTable *by_address) {
  const profiled_instruction *after =
      g_hash_table_lookup(by_address, &(uint64_t){each->code.address + each->code.size});
  bool returns = after && after->count >= each->count;
  for (guint i = 0; returns && i < after->predecessors->len; i++) {
    returns = g_array_index(after->predecessors, guint, i) != index;
  }
  return returns;
}

static node *nodes_of(const call_profile *profile) {
  node *nodes = g_new(node, profile->instructions->len);
  g_autoptr(GHashTable) by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
  EACH_POINTER(profiled_instruction, each, profile->instructions) {
    nodes[each_index] =
        (node){.successors = g_array_new(FALSE, FALSE, sizeof(guint)), .starts_function = true};
    g_hash_table_insert(by_address, &each->code.address, each);
  }
  EACH_POINTER(const profiled_instruction, each, profile->instructions) {
    EACH_STRUCT(const guint, before, each->predecessors) {
      g_array_append_val(nodes[*before].successors, each_index);
      nodes[each_index].starts_function &=
          acts_as_call(instruction_at(profile, *before), *before, by_address);
    }
  }
  return nodes;
}

static void mark_those_that_reach(const call_profile *profile, node *nodes, guint head) {
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
  g_array_append_val(found, head);
  for (guint i = 0; i < found->len; i++) {
    const GArray *predecessors =
        instruction_at(profile, g_array_index(found, guint, i))->predecessors;
    EACH_STRUCT(const guint, before, predecessors) {
      if (*before >= head && nodes[*before].reaches != head + 1) {
        nodes[*before].reaches = head + 1;
        g_array_append_val(found, *before);
      }
    }
  }
}

// Returns the count of those that no inner loop has claimed.
static uint64_t claim_loop(const call_profile *profile, node *nodes, guint head) {
  mark_those_that_reach(profile, nodes, head);
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
  g_array_append_val(found, head);
  uint64_t count = 0;
  for (guint i = 0; i < found->len; i++) {
    const GArray *successors = nodes[g_array_index(found, guint, i)].successors;
    EACH_STRUCT(const guint, after, successors) {
      node *next = &nodes[*after];
      if (next->reaches == head + 1 && next->reached_from != head + 1) {
        next->reached_from = head + 1;
        const bool is_free = !next->innermost || nodes[next->innermost - 1].starts_function;
        count += is_free ? instruction_at(profile, *after)->count : 0;
        next->innermost = is_free ? head + 1 : next->innermost;
        g_array_append_val(found, *after);
      }
    }
  }
  return count;
}

static int by_address(const void *first, const void *second) {
  const uint64_t a = (*(const profiled_instruction *const *)first)->code.address;
  const uint64_t b = (*(const profiled_instruction *const *)second)->code.address;
  return (a > b) - (a < b);
}

// Libraries lie in another order under another QEMU, so addresses order only what is close.
static GPtrArray *in_stretches(GPtrArray *by_first_run) {
  g_autoptr(GPtrArray) sorted = g_ptr_array_copy(by_first_run, NULL, NULL);
  g_ptr_array_sort(sorted, by_address);
  g_autoptr(GHashTable) stretch_of =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  GPtrArray *stretch = NULL;
  uint64_t last = 0;
  EACH_POINTER(profiled_instruction, each, sorted) {
    const bool continues = stretch && each->code.address - last <= MOST_GAP;
    stretch = continues ? g_ptr_array_ref(stretch) : g_ptr_array_new();
    g_ptr_array_add(stretch, each);
    g_hash_table_insert(stretch_of, each, stretch);
    last = each->code.address;
  }
  GPtrArray *ordered = g_ptr_array_new();
  EACH_POINTER(const profiled_instruction, each, by_first_run) {
    stretch = g_hash_table_lookup(stretch_of, each);
    g_ptr_array_extend(ordered, stretch, NULL, NULL);
    g_ptr_array_set_size(stretch, 0);
  }
  return ordered;
}

GPtrArray *hottest_loop(const call_profile *profile) {
  const guint count = profile->instructions->len;
  g_autofree node *nodes = nodes_of(profile);
  guint hottest = 0;
  uint64_t most = 0;
  for (guint head = count; head-- > 0;) {
    const uint64_t own = claim_loop(profile, nodes, head);
    hottest = own >= most ? head : hottest;
    most = MAX(most, own);
  }
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  for (guint i = 0; i < count; i++) {
    if (nodes[i].innermost == hottest + 1) {
      g_ptr_array_add(members, profile->instructions->pdata[i]);
    }
    g_array_unref(nodes[i].successors);
  }
  return in_stretches(members);
}
