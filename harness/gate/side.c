#include "harness/gate/side.h"

#include <inttypes.h>

#include "harness/errors.h"
#include "harness/io/result_file.h"
#include "harness/project/requests.h"
#include "harness/sources/instruction_sets.h"
#include "reports/predicates.h"

static bool names_results(const char *named) {
  return g_regex_match_simple("\\.json$", named, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gboolean check_stored(const side_settings *settings, const char *path,
                             const struct document *document, GError **error) {
  if (!document->complete || document->shard.count > 1) {
    return fail(error, ERROR_BAD_INPUT, "%s holds only part of a run; %s", path,
                document->gaps->len ? (char *)document->gaps->pdata[0]
                                    : "ulpbench report --json merges shards");
  }
  if (document->seed != NO_INTEGER && document->seed != settings->seed) {
    return fail(error, ERROR_BAD_INPUT,
                "%s has the inputs of --seed %" PRId64 ", and the gate needs the same", path,
                document->seed);
  }
  EACH_RESULT(result, document->results) {
    if (result->kind == KIND_GATE || result->kind == KIND_PICK) {
      return fail(error, ERROR_BAD_INPUT,
                  "%s holds results of %s; the gate takes those of verify, bench and list", path,
                  KIND_NAMES[result->kind]);
    }
  }
  return TRUE;
}

// Frees the others.
static void keep_results(side *one, bool (*keeps)(const struct result *, const void *),
                         const void *context) {
  GPtrArray *kept = results_new();
  EACH_RESULT(result, one->results) {
    if (keeps(result, context)) {
      g_ptr_array_add(kept, g_steal_pointer(&one->results->pdata[result_index]));
    }
  }
  g_ptr_array_unref(one->results);
  one->results = kept;
}

// `bench` and `list` add peers unasked.
static bool was_asked_for(const struct result *result, const void *backend_count) {
  return !result->peer || result->kind == KIND_VERIFY || *(const guint *)backend_count == 1;
}

static gboolean read_stored(const side_settings *settings, side *one, GError **error) {
  g_autoptr(owned_document) document = result_file_read(one->operand, error);
  if (!document) {
    g_prefix_error(error, "%s: ", one->operand);
    return FALSE;
  }
  if (!check_stored(settings, one->operand, document, error)) {
    return FALSE;
  }
  g_ptr_array_extend_and_steal(one->results, document->results);
  document->results = results_new();
  g_autoptr(grouping) all = group_by(one->results, BY_BACKEND);
  keep_results(one, was_asked_for, &all->all->len);
  g_autoptr(grouping) backends = group_by(one->results, BY_BACKEND);
  EACH_GROUP(backend, backends) {
    if (first_of_other_build(backend)) {
      return fail(error, ERROR_BAD_INPUT, "%s holds results of different builds of %s",
                  one->operand, first_of(backend)->backend);
    }
    g_ptr_array_add(one->names, g_strdup(first_of(backend)->backend));
  }
  return TRUE;
}

static side side_new(const char *named) {
  return (side){.operand = named,
                .is_stored = names_results(named),
                .is_collection = names_results(named) || project_path(named) ||
                                 g_file_test(named, G_FILE_TEST_IS_DIR),
                .requests = requests_like(NULL, NULL),
                .unlisted = g_ptr_array_new(),
                .names = g_ptr_array_new_with_free_func(g_free),
                .results = results_new(),
                .stored = {.rows = g_array_new(FALSE, FALSE, sizeof(wire_row))}};
}

static void take_names(side *one) {
  EACH_STRUCT(const backend_request, request, one->requests) {
    g_ptr_array_add(one->names, g_strdup(request->name));
  }
}

static gboolean read_revision(const side_settings *settings, sides *both, GError **error) {
  revision_backends found = {.requests = both->base.requests, .unlisted = both->base.unlisted};
  if (both->base.is_stored) {
    return fail(error, ERROR_BAD_INPUT, "--rev takes kernels, not stored results");
  }
  if (!backends_at_revision(settings->revision, settings->base, settings->given, &found,
                            both->notes, error)) {
    return FALSE;
  }
  both->revision = found.label;
  both->base.operand = intern_format("%s at %s", settings->base, found.label);
  take_names(&both->base);
  return TRUE;
}

static gboolean side_read(const side_settings *settings, side *one, GError **error) {
  if (one->is_stored) {
    return read_stored(settings, one, error);
  }
  g_autoptr(GArray) requests =
      requests_for((char *[]){(char *)one->operand, NULL}, settings->given, error);
  if (requests) {
    g_array_append_vals(one->requests, requests->data, requests->len);
    take_names(one);
  }
  return requests != NULL;
}

// `name` may leave out the instruction set.
static gboolean answers_to(const void *backend, const void *name) {
  return is_named_after(backend, name);
}

static bool has_backend(const side *one, const char *name) {
  return g_ptr_array_find_with_equal_func(one->names, name, answers_to, NULL);
}

// A backend that was named by itself stays.
static bool can_be_narrowed(const side *one) { return one->is_collection || one->names->len > 1; }

static bool is_wanted(const char *backend, const char *const *wanted) {
  while (*wanted && !answers_to(backend, *wanted)) {
    wanted++;
  }
  return *wanted;
}

static bool is_of_wanted(const struct result *result, const void *wanted) {
  return is_wanted(result->backend, wanted);
}

static void narrow(side *one, const char *const *wanted) {
  if (!can_be_narrowed(one)) {
    return;
  }
  for (guint i = one->names->len; i--;) {
    if (!is_wanted(one->names->pdata[i], wanted)) {
      g_ptr_array_remove_index(one->names, i);
      g_array_remove_range(one->requests, one->is_stored ? 0 : i, !one->is_stored);
    }
  }
  keep_results(one, is_of_wanted, wanted);
}

// One backend against a collection means against its namesake there.
static void narrow_to_namesake(side *one, const side *other) {
  if (!can_be_narrowed(other) && other->names->len && has_backend(one, other->names->pdata[0])) {
    narrow(one, (const char *[]){other->names->pdata[0], NULL});
  }
}

static wire_row row_of(const struct result *result) {
  wire_row row = {0};
  g_strlcpy(row.op, result->op, sizeof row.op);
  g_strlcpy(row.types, result->types, sizeof row.types);
  g_strlcpy(row.variant, result->variant, sizeof row.variant);
  return row;
}

// A result with no operation is about its whole backend.
static bool is_selected(const struct result *result, const void *wanted) {
  const wire_row row = row_of(result);
  return !*result->op || selection_includes(wanted, &row);
}

// Lists the stored kernels, and keeps the results of those that are selected.
static void select_stored(const side_settings *settings, side *one) {
  g_autoptr(grouping) kernels = group_by(one->results, BY_KERNEL);
  EACH_GROUP(kernel, kernels) {
    const wire_row row = row_of(first_of(kernel));
    one->stored.has_unread_table |= !*row.op;
    g_array_append_vals(one->stored.rows, &row, *row.op != 0);
  }
  keep_results(one, is_selected, &settings->wanted);
}

sides *sides_open(const side_settings *settings, GError **error) {
  const bool at_revision = settings->revision.revision;
  g_autoptr(sides) both = g_new(sides, 1);
  *both = (sides){.base = side_new(settings->base),
                  .candidate = side_new(settings->candidate),
                  .notes = g_ptr_array_new()};
  if ((!at_revision && !side_read(settings, &both->base, error)) ||
      !side_read(settings, &both->candidate, error) ||
      !selection_validate(&settings->wanted, error) ||
      (at_revision && !read_revision(settings, both, error))) {
    return NULL;
  }
  for (guint i = 0; i < count_of(settings->backends); i++) {
    if (!has_backend(&both->base, settings->backends[i]) &&
        !has_backend(&both->candidate, settings->backends[i])) {
      fail(error, ERROR_BAD_INPUT, "neither side has a backend called '%s'", settings->backends[i]);
      return NULL;
    }
  }
  if (settings->backends) {
    narrow(&both->base, (const char *const *)settings->backends);
    narrow(&both->candidate, (const char *const *)settings->backends);
  }
  narrow_to_namesake(&both->base, &both->candidate);
  narrow_to_namesake(&both->candidate, &both->base);
  select_stored(settings, &both->base);
  select_stored(settings, &both->candidate);
  EACH_RESULT(result, both->base.results) { sides_mark_as_base(both, result, result->backend); }
  return g_steal_pointer(&both);
}

static void side_clear(side *one) {
  g_array_unref(one->requests);
  g_ptr_array_unref(one->unlisted);
  g_ptr_array_unref(one->names);
  g_ptr_array_unref(one->results);
  g_array_unref(one->stored.rows);
}

void sides_free(sides *both) {
  side_clear(&both->base);
  side_clear(&both->candidate);
  g_ptr_array_unref(both->notes);
  g_free(both);
}

// NULL unless it is built from a source.
static const char *isa_of(const backend_request *request) {
  return request->isa || !request_is_built(request)
             ? request->isa
             : instruction_set_usual(architecture_of_host())->name;
}

// A name has its instruction set only if the source is built for several, which may have changed.
static bool are_one_build(const sides *both, const backend_request *base,
                          const backend_request *candidate) {
  g_autofree char *kernel = g_strndup(base->name, strcspn(base->name, "@"));
  const bool are_alone = !both->base.is_collection && !both->candidate.is_collection;
  return (are_alone || is_named_after(candidate->name, kernel)) && isa_of(base) &&
         g_strcmp0(isa_of(base), isa_of(candidate)) == 0;
}

const char *sides_counterpart(const sides *both, const char *base_name) {
  EACH_STRUCT(const backend_request, base, both->base.requests) {
    for (guint i = 0; strcmp(base->name, base_name) == 0 && i < both->candidate.requests->len;
         i++) {
      const backend_request *candidate =
          &g_array_index(both->candidate.requests, backend_request, i);
      if (are_one_build(both, base, candidate)) {
        return candidate->name;
      }
    }
  }
  return both->base.names->len == 1 && both->candidate.names->len == 1
             ? both->candidate.names->pdata[0]
             : base_name;
}

void sides_mark_as_base(const sides *both, struct result *result, const char *base_name) {
  result->gate.base = intern(base_name);
  result->backend = intern(sides_counterpart(both, base_name));
}
