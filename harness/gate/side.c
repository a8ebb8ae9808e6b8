#include "harness/gate/side.h"

#include "harness/catalog/backend_files.h"
#include "harness/errors.h"
#include "harness/io/result_file.h"
#include "reports/groups.h"

static bool names_results(const char *named) {
  return g_regex_match_simple("\\.json$", named, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void add_name(side *one, const char *name) {
  if (!g_ptr_array_find_with_equal_func(one->names, name, g_str_equal, NULL)) {
    g_ptr_array_add(one->names, g_strdup(name));
  }
}

static void check_stored(const options *given, const char *path, const json_t *document) {
  if (!flag_at(document, "complete") ||
      number_at(json_object_get(document, "shard"), "count") > 1) {
    die("%s holds only part of a run; ulpbench report --json merges shards", path);
  }
  const json_t *seed = json_object_get(document, "seed");
  if (seed && json_integer_value(seed) != given->seed) {
    die("%s has the inputs of --seed %" JSON_INTEGER_FORMAT ", and the gate needs the same", path,
        json_integer_value(seed));
  }
  FOR_EACH(result, document_results(document)) {
    if (g_strv_contains(FIELDS("gate", "pick"), text_at(result, "kind"))) {
      die("%s holds results of %s; the gate takes those of verify, bench and list", path,
          text_at(result, "kind"));
    }
  }
}

static void read_stored(const options *given, side *one) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) document = result_file_read(one->operand, &error);
  if (!document) {
    die("%s: %s", one->operand, error->message);
  }
  check_stored(given, one->operand, document);
  g_autoptr(json_t) backends = group_by(document_results(document), FIELDS("backend"));
  FOR_EACH(result, document_results(document)) {
    if (flag_at(result, "peer") && json_array_size(backends) > 1) {
      continue; // bench adds them unasked
    }
    add_name(one, text_at(result, "backend"));
    json_array_append(one->results, result);
  }
}

static side side_open(const options *given, char *named) {
  side one = {named,
              names_results(named),
              g_ptr_array_new_null_terminated(1, g_free, TRUE),
              g_ptr_array_new_with_free_func(g_free),
              json_array(),
              {.rows = g_array_new(FALSE, FALSE, sizeof(wire_row))}};
  if (one.is_stored) {
    read_stored(given, &one);
    return one;
  }
  g_auto(GStrv) paths = backend_files((char *[]){named, NULL}, FALSE);
  for (size_t i = 0; paths[i]; i++) {
    g_autofree char *name = backend_name(paths, i);
    g_ptr_array_add(one.paths, g_strdup(paths[i]));
    add_name(&one, name);
  }
  return one;
}

static gboolean same_name(const void *first, const void *second) {
  return g_ascii_strcasecmp(first, second) == 0;
}

static bool has_backend(const side *one, const char *name) {
  return g_ptr_array_find_with_equal_func(one->names, name, same_name, NULL);
}

// A backend that was named by itself stays.
static bool is_collection(const side *one) {
  return one->is_stored || one->names->len > 1 || g_file_test(one->operand, G_FILE_TEST_IS_DIR);
}

static void narrow(side *one, const char *const *wanted) {
  for (guint i = one->names->len; is_collection(one) && i--;) {
    bool kept = false;
    for (const char *const *name = wanted; *name; name++) {
      kept |= same_name(*name, one->names->pdata[i]);
    }
    if (!kept) {
      g_ptr_array_remove_index(one->names, i);
      g_ptr_array_remove_range(one->paths, one->is_stored ? 0 : i, !one->is_stored);
    }
  }
  for (size_t i = json_array_size(one->results); i--;) {
    if (!has_backend(one, text_at(json_array_get(one->results, i), "backend"))) {
      json_array_remove(one->results, i);
    }
  }
}

// One backend against a collection means against its namesake there.
static void narrow_to_namesake(side *one, const side *other) {
  if (!is_collection(other) && has_backend(one, other->names->pdata[0])) {
    narrow(one, FIELDS(other->names->pdata[0]));
  }
}

// Takes stock of the stored results, and keeps those that are selected.
static void select_stored(const options *given, side *one) {
  g_autoptr(json_t) all = one->results;
  one->results = json_array();
  FOR_EACH(result, all) {
    wire_row row = {0};
    g_strlcpy(row.op, text_at(result, "op"), sizeof row.op);
    g_strlcpy(row.types, text_at(result, "types"), sizeof row.types);
    g_strlcpy(row.variant, text_at(result, "variant"), sizeof row.variant);
    const bool is_of_whole_backend = !*row.op;
    one->stored.has_unread_table |= is_of_whole_backend;
    g_array_append_vals(one->stored.rows, &row, !is_of_whole_backend);
    if (is_of_whole_backend || selection_takes(given, &row)) {
      json_array_append(one->results, result);
    }
  }
}

sides *sides_open(const options *given) {
  selection_check(given);
  sides *both = g_new(sides, 1);
  both->base = side_open(given, given->operands[0]);
  both->candidate = side_open(given, given->operands[1]);
  for (guint i = 0; i < count_of(given->backends); i++) {
    if (!has_backend(&both->base, given->backends[i]) &&
        !has_backend(&both->candidate, given->backends[i])) {
      die("neither side has a backend called '%s'", given->backends[i]);
    }
  }
  if (given->backends) {
    narrow(&both->base, (const char *const *)given->backends);
    narrow(&both->candidate, (const char *const *)given->backends);
  }
  narrow_to_namesake(&both->base, &both->candidate);
  narrow_to_namesake(&both->candidate, &both->base);
  select_stored(given, &both->base);
  select_stored(given, &both->candidate);
  g_autoptr(json_t) stored = g_steal_pointer(&both->base.results);
  both->base.results = json_array();
  FOR_EACH(result, stored) {
    g_autofree char *name = g_strdup(text_at(result, "backend"));
    sides_add_base_result(both, result, name);
  }
  return both;
}

static void side_clear(side *one) {
  g_ptr_array_unref(one->paths);
  g_ptr_array_unref(one->names);
  json_decref(one->results);
  g_array_unref(one->stored.rows);
}

void sides_free(sides *both) {
  side_clear(&both->base);
  side_clear(&both->candidate);
  g_free(both);
}

const char *sides_counterpart(const sides *both, const char *base_name) {
  return both->base.names->len == 1 && both->candidate.names->len == 1
             ? both->candidate.names->pdata[0]
             : base_name;
}

void sides_add_base_result(const sides *both, json_t *result, const char *base_name) {
  put_text(result, "base", base_name);
  put_text(result, "backend", sides_counterpart(both, base_name));
  json_array_append(both->base.results, result);
}
