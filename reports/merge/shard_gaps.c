#include "reports/merge/shard_gaps.h"

#include <inttypes.h>

#include "reports/predicates.h"

struct job {
  const char *name;
  GHashTable *shard_of; // a result's document
  GHashTable *told;     // the backends that have a sentence of each form; one is enough
  GPtrArray *gaps;
};

static void append_range(GString *text, uint64_t first, uint64_t last) {
  if (first <= last) {
    g_string_append_printf(text, "%s%" PRIu64, text->len ? ", " : "", first);
  }
  if (first < last) {
    g_string_append_printf(text, "%s%" PRIu64, first + 1 == last ? ", " : " to ", last);
  }
}

static void name_missing_shards(const GPtrArray *shards, const struct shard *first,
                                GPtrArray *gaps) {
  g_autoptr(GString) missing = g_string_new(NULL);
  uint64_t next = 1;
  EACH_DOCUMENT(each, shards) {
    append_range(missing, next, each->shard.index - 1);
    next = each->shard.index + 1;
  }
  append_range(missing, next, first->count);
  if (missing->len) {
    const bool one = first->count - shards->len == 1;
    add_text(gaps, "%s %s of %" PRIu64 " %s missing (job %s)", one ? "shard" : "shards",
             missing->str, first->count, one ? "is" : "are", first->job);
  }
}

static uint64_t index_of(const struct job *job, const struct result *result) {
  return ((const struct document *)g_hash_table_lookup(job->shard_of, result))->shard.index;
}

static void check_builds(const struct job *job, const GPtrArray *backend) {
  const struct result *other = first_of_other_build(backend);
  if (other) {
    add_text(job->gaps, "shards %" PRIu64 " and %" PRIu64 " ran different builds of %s (job %s)",
             index_of(job, first_where(backend, has_build)), index_of(job, other), other->backend,
             job->name);
  }
}

// The documents that hold these results, which are in shard order.
static GPtrArray *shards_of(const struct job *job, const GPtrArray *results) {
  GPtrArray *shards = g_ptr_array_new();
  EACH_RESULT(result, results) {
    if (!result_index || index_of(job, result) != index_of(job, results->pdata[result_index - 1])) {
      g_ptr_array_add(shards, g_hash_table_lookup(job->shard_of, result));
    }
  }
  return shards;
}

// Names the first of `shards` that has none of the results, as in "KERNEL is in shard 1 and missing
// from shard 2".
static void require_in(const struct job *job, const GPtrArray *shards, const GPtrArray *results,
                       const char *present, const char *absent) {
  const struct result *first = first_of(results);
  guint at = 0;
  EACH_DOCUMENT(each, shards) {
    while (at + 1 < results->len && index_of(job, results->pdata[at]) < each->shard.index) {
      at++;
    }
    if (index_of(job, results->pdata[at]) != each->shard.index) {
      g_autofree char *key = g_strconcat(present, first->backend, NULL);
      if (count_occurrence(job->told, key) == 1) {
        add_text(job->gaps, "%s %s %s %s %s shard %" PRIu64 " and %s shard %" PRIu64 " (job %s)",
                 first->backend, first->op, first->types, first->variant, present,
                 index_of(job, first), absent, each->shard.index, job->name);
      }
      return;
    }
  }
}

static bool is_native(const struct result *result) { return result->execution == EXECUTION_NATIVE; }

static void check_execution(const struct job *job, const GPtrArray *kernel) {
  g_autoptr(GPtrArray) native = results_where(kernel, is_native);
  g_autoptr(GPtrArray) shards = shards_of(job, kernel);
  if (native->len) {
    require_in(job, shards, native, "ran natively in", "emulated in");
  }
}

static bool is_benched(const struct result *result) {
  return result->kind == KIND_BENCH && result->shape.operands;
}

// A shard of `bench` takes whole problems, and on each it times every backend of that operation.
static void check_bench_presence(const struct job *job, const GPtrArray *all) {
  g_autoptr(GPtrArray) benched = results_where(all, is_benched);
  g_autoptr(grouping) families = group_by(benched, BY_OP | BY_TYPES);
  EACH_GROUP(family, families) {
    g_autoptr(GPtrArray) shards = shards_of(job, family);
    g_autoptr(grouping) backends = group_by(family, BY_BACKEND);
    EACH_GROUP(own, backends) { require_in(job, shards, own, "is in", "missing from"); }
  }
}

void add_shard_gaps(const GPtrArray *shards, GPtrArray *gaps) {
  const struct shard *first = &((struct document *)shards->pdata[0])->shard;
  if (!first->count) {
    return;
  }
  name_missing_shards(shards, first, gaps);
  g_autoptr(GHashTable) shard_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) told = counter_new();
  const struct job job = {.name = first->job, .shard_of = shard_of, .told = told, .gaps = gaps};
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  g_autoptr(GPtrArray) finished = g_ptr_array_new();
  EACH_DOCUMENT(each, shards) {
    if (each->complete) {
      g_ptr_array_add(finished, each);
    }
    EACH_RESULT(result, each->results) {
      g_hash_table_insert(shard_of, result, each);
      g_ptr_array_add(all, result);
    }
  }
  g_autoptr(grouping) backends = group_by(all, BY_BACKEND);
  EACH_GROUP(backend, backends) { check_builds(&job, backend); }
  g_autoptr(grouping) kernels = group_by(all, BY_KERNEL);
  EACH_GROUP(kernel, kernels) {
    check_execution(&job, kernel);
    // A shard of `verify` has a result for every kernel.
    if (first_of(kernel)->kind == KIND_VERIFY && *first_of(kernel)->op) {
      require_in(&job, finished, kernel, "is in", "missing from");
    }
  }
  check_bench_presence(&job, all);
}
