#include "reports/merge.h"

#include "reports/groups.h"
#include "reports/partial.h"

json_t *document_of_bad_file(const char *path, const char *cause) {
  g_autofree char *sentence = g_strdup_printf("%s: %s", path, cause);
  g_autofree char *valid = g_utf8_make_valid(sentence, -1);
  return json_pack("{s:[s], s:[]}", "gaps", valid, "runs");
}

static json_int_t shard_field(const json_t *document, const char *key) {
  return json_integer_value(json_object_get(json_object_get(document, "shard"), key));
}

static void extend(json_t *merged, const json_t *document, const char *key) {
  json_array_extend(json_object_get(merged, key), json_object_get(document, key));
}

static void add_run(json_t *merged, const json_t *document) {
  if (json_object_get(document, "runs")) {
    extend(merged, document, "runs");
    return;
  }
  json_t *run = json_object();
  json_object_update(run, json_object_get(document, "machine"));
  json_object_set(run, "seed", json_object_get(document, "seed"));
  json_object_set(run, "started", json_object_get(document, "started"));
  json_array_append_new(json_object_get(merged, "runs"), run);
}

// Everything but the results.
static void add_context(json_t *merged, const json_t *document) {
  add_run(merged, document);
  extend(merged, document, "notes");
  json_t *gaps = json_object_get(merged, "gaps");
  g_autoptr(json_t) known = distinct_texts(json_object_get(document, "gaps"));
  json_array_extend(gaps, known);
  if (!flag_at(document, "complete") && !json_array_size(known)) {
    const char *file = text_at(document, "file");
    json_array_append_new(gaps,
                          json_sprintf("%s%sthe run did not finish", file, *file ? ": " : ""));
  }
}

// Of copies of one shard, a finished one counts, and no failure hides behind a second try.
static double copy_rank(const json_t *document) {
  return !flag_at(document, "complete") * 2 + !count_verdicts(document_results(document)).failed;
}

// One document for each index, in order.
static json_t *distinct_shards(const json_t *job) {
  g_autoptr(json_t) labels = json_array();
  FOR_EACH(document, job) {
    json_array_append_new(labels, json_pack("{s:I, s:O}", "index", shard_field(document, "index"),
                                            "document", document));
  }
  g_autoptr(json_t) sorted = sorted_by(labels, "index");
  g_autoptr(json_t) groups = group_by(sorted, FIELDS("index"));
  json_t *shards = json_array();
  FOR_EACH(group, groups) {
    g_autoptr(json_t) copies = json_array();
    FOR_EACH(label, group) { json_array_append(copies, json_object_get(label, "document")); }
    json_array_append(shards, lowest(copies, copy_rank));
  }
  return shards;
}

static void append_range(GString *text, json_int_t first, json_int_t last) {
  if (first <= last) {
    g_string_append_printf(text, "%s%" JSON_INTEGER_FORMAT, text->len ? ", " : "", first);
  }
  if (first < last) {
    g_string_append_printf(text, "%s%" JSON_INTEGER_FORMAT, first + 1 == last ? ", " : " to ",
                           last);
  }
}

static void name_missing_shards(json_t *merged, const json_t *shards) {
  const json_t *first = json_array_get(shards, 0);
  const json_int_t count = shard_field(first, "count");
  g_autoptr(GString) missing = g_string_new(NULL);
  json_int_t next = 1;
  FOR_EACH(shard, shards) {
    append_range(missing, next, shard_field(shard, "index") - 1);
    next = shard_field(shard, "index") + 1;
  }
  append_range(missing, next, count);
  if (missing->len) {
    const bool one = count - (json_int_t)json_array_size(shards) == 1;
    json_array_append_new(json_object_get(merged, "gaps"),
                          json_sprintf("%s %s of %" JSON_INTEGER_FORMAT " %s missing (job %s)",
                                       one ? "shard" : "shards", missing->str, count,
                                       one ? "is" : "are",
                                       text_at(json_object_get(first, "shard"), "job")));
  }
}

// Times from different machines must not be compared, so each says where it was taken.
static json_t *placed(json_t *result, const json_t *document, bool machines_differ) {
  json_t *copy = json_copy(result);
  if (machines_differ && json_object_get(result, "ns_per_element") &&
      !json_object_get(result, "cpu")) {
    put_text(copy, "cpu", text_at(json_object_get(document, "machine"), "cpu"));
  }
  return copy;
}

// A document that is no shard is a job of its own.
static void add_results(json_t *merged, const json_t *shards, bool machines_differ) {
  g_autoptr(json_t) groups = json_object();
  FOR_EACH(shard, shards) {
    g_autoptr(json_t) seen = json_object(); // a run may be asked for the same problem twice
    FOR_EACH(result, document_results(shard)) {
      g_autofree char *identity =
          key_of(result, FIELDS("kind", KERNEL_FIELDS, SITE_FIELDS, PROBLEM_FIELDS));
      g_autofree char *key = g_strdup_printf("%s%zu", identity, occurrence(seen, identity));
      g_autoptr(json_t) part = placed(result, shard, machines_differ);
      add_to_group(groups, key, part);
    }
  }
  g_autoptr(json_t) all_parts = values_of(groups);
  FOR_EACH(parts, all_parts) {
    json_array_append_new(document_results(merged), join_partial_results(parts));
  }
}

// An array that holds each job's documents.
static json_t *jobs_of(const json_t *documents) {
  g_autoptr(json_t) groups = json_object();
  FOR_EACH(document, documents) {
    const json_t *shard = json_object_get(document, "shard");
    g_autofree char *key =
        shard ? key_of(shard, FIELDS("job", "count")) : g_strdup_printf("%zu", document_index);
    add_to_group(groups, key, document);
  }
  g_autoptr(json_t) given = values_of(groups);
  json_t *jobs = json_array();
  FOR_EACH(job, given) { json_array_append_new(jobs, distinct_shards(job)); }
  return jobs;
}

json_t *documents_merge(const json_t *documents) {
  json_t *merged = json_pack("{s:i, s:b, s:{}, s:[], s:[], s:[], s:[]}", "format", RESULT_FORMAT,
                             "complete", false, "machine", "runs", "gaps", "notes", "results");
  g_autoptr(json_t) jobs = jobs_of(documents);
  FOR_EACH(shards, jobs) {
    FOR_EACH(shard, shards) { add_context(merged, shard); }
    name_missing_shards(merged, shards);
  }
  json_t *runs = json_object_get(merged, "runs");
  g_autoptr(json_t) machines = group_by(runs, FIELDS("cpu"));
  FOR_EACH(shards, jobs) { add_results(merged, shards, json_array_size(machines) > 1); }

  g_autoptr(json_t) alike = group_by(runs, FIELDS("cpu", "processors", "system", "seed"));
  json_array_clear(runs);
  FOR_EACH(group, alike) { json_array_append(runs, json_array_get(group, 0)); }
  if (json_array_size(runs) == 1) {
    json_object_set(merged, "seed", json_object_get(json_array_get(runs, 0), "seed"));
  }
  if (json_array_size(machines) == 1) {
    json_object_set(merged, "machine", json_object_get(json_array_get(documents, 0), "machine"));
  }
  put_flag(merged, "complete", !json_array_size(json_object_get(merged, "gaps")));
  return merged;
}
