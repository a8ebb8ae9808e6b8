#include "harness/catalog/catalog.h"

#include "harness/catalog/probe.h"
#include "harness/claims/claims.h"
#include "harness/errors.h"
#include "harness/targets/machine.h"

static void kernel_free(void *pointer) {
  g_free(((struct kernel *)pointer)->skip);
  g_free(pointer);
}

static wire_row *row_of(const opened_backend *backend, uint32_t index) {
  return &g_array_index(backend->rows, wire_row, index);
}

static const bare_function *function_of(const opened_backend *backend, uint32_t index) {
  return backend->functions ? &g_array_index(backend->functions, bare_function, index) : NULL;
}

static void decide_skip(struct kernel *k, bool was_moved) {
  const GError *cause = k->site->unavailable;
  g_autofree char *missing =
      cause ? NULL : first_missing_feature(k->row->features, k->site->hello.features);
  k->skip_code = REASON_UNSUPPORTED;
  if (cause && was_moved && cause->code == ERROR_BAD_INPUT) {
    k->skip = g_strdup_printf("this CPU lacks instructions that it uses, and %s cannot load it: %s",
                              k->site->target->name, cause->message);
  } else if (cause) {
    k->skip = g_strdup(cause->message);
    k->skip_code = site_reason_code(cause);
  } else if (!k->op) {
    k->skip = g_strdup_printf("there is no operation '%s'", k->row->op);
  } else if (!k->types.input || !k->types.output || !k->op->takes(k->types)) {
    k->skip = g_strdup_printf("%s has no reference for the types '%s'", k->op->name, k->row->types);
  } else if (missing) {
    k->skip = g_strdup_printf("built, never run: %s lacks %s", k->site->target->name, missing);
  }
}

static struct kernel *add_kernel(const struct catalog *catalog, const opened_backend *backend,
                                 struct kernel k, struct site *site, bool scalable) {
  k.site = site;
  k.vectors = scalable ? site->hello.vectors : (wire_vectors){0};
  decide_skip(&k, site != backend->first);
  struct kernel *added = g_memdup2(&k, sizeof k);
  g_ptr_array_add(catalog->kernels, added);
  return added;
}

// This CPU, unless it lacks a feature that the row names, or an instruction that a bare function
// uses in a trial call.
static struct site *site_for(opened_backend *backend, const struct kernel *k) {
  const catalog_settings *settings = backend->settings;
  if (settings->launcher || backend->first->target->emulated) {
    return backend->first;
  }
  const bool may_try = k->function && !backend->isa && !(settings->flags & ONLY_LISTED);
  return !machine_has(k->row->features) ||
                 (may_try && probe_lacks_instruction(backend->first, k->function))
             ? backend_emulator(backend, backend->arch->verified[0])
             : backend->first;
}

// If a function does not behave as its guessed signature would, the guess is more likely wrong than
// the function. So it is refused, and not failed.
static gboolean confirm_assumptions(const opened_backend *backend, const struct kernel *k,
                                    GError **error) {
  const bare_function *function = k->function;
  g_autoptr(GError) symptom = NULL;
  if (function->signature_is_guessed && !k->skip && !(backend->settings->flags & ONLY_LISTED) &&
      !probe_signature(k->site, function, backend->settings->timeout, &symptom) &&
      symptom->code == ERROR_BAD_INPUT) {
    return fail(error, ERROR_BAD_INPUT,
                "%s: assumed %s from the name, but on a plain input it %s; give --signature and "
                "--types (--signature %s makes this its failure), or --call",
                backend->name, function->assumed, symptom->message, function->signature);
  }
  return TRUE;
}

static client_function *client_of(const opened_backend *backend, uint32_t index) {
  GArray *all = backend->client_functions;
  return all ? &g_array_index(all, client_function, index) : NULL;
}

static calling calling_of(const opened_backend *backend, const bare_function *function) {
  if (!function) {
    return backend->client_functions ? CALLED_IN_CLIENT : CALLED_BY_TABLE;
  }
  return function->terms.is_by_row ? CALLED_BY_ROW : CALLED_DENSE;
}

static gboolean add_row(const struct catalog *catalog, opened_backend *backend, uint32_t index,
                        GError **error) {
  wire_row *row = row_of(backend, index);
  const bare_function *function = function_of(backend, index);
  if (!claims_apply(backend->request.claims, calling_of(backend, function), row, error)) {
    g_prefix_error(error, "%s: ", backend->request.name);
    return FALSE;
  }
  struct kernel k = {.backend = backend->name,
                     .argument = backend->argument,
                     .selected_by = backend->settings,
                     .request = &backend->request,
                     .is_peer = backend->is_peer,
                     .way = calling_of(backend, function),
                     .isa = backend->isa,
                     .function = function,
                     .client = client_of(backend, index),
                     .assumed = function ? function->assumed : NULL,
                     .assumed_signature =
                         function && function->signature_is_assumed ? function->signature : NULL,
                     .row = row,
                     .index = index,
                     .op = operation_named(row->op)};
  type_pair_parse(row->types, &k.types);
  const bool is_scalable = function
                               ? function->is_scalable
                               : backend->hides_scalable_rows ||
                                     architecture_is_scalable_with(backend->arch, row->features);
  const catalog_settings *settings = &catalog->settings;
  const bool may_move = is_scalable && !settings->launcher;
  struct site *site = site_for(backend, &k);
  if (may_move && settings->vectors.bits &&
      !vectors_equal(settings->vectors, site->hello.vectors)) {
    site = backend_emulator(backend, settings->vectors);
  }
  k.has_siblings = may_move && (settings->flags & EACH_VECTOR_LENGTH) && !site->unavailable;
  const struct kernel *added = add_kernel(catalog, backend, k, site, is_scalable);
  if (function && !confirm_assumptions(backend, added, error)) {
    return FALSE;
  }
  for (const wire_vectors *other = backend->arch->verified; k.has_siblings && other->bits;
       other++) {
    if (!vectors_equal(*other, site->hello.vectors)) {
      add_kernel(catalog, backend, k, backend_emulator(backend, *other), true);
    }
  }
  return TRUE;
}

struct catalog *catalog_create(catalog_settings settings, GError **error) {
  if (!selection_validate(&settings.wanted, error)) {
    return NULL;
  }
  struct catalog *catalog = g_new(struct catalog, 1);
  *catalog = (struct catalog){
      .settings = settings,
      .kernels = g_ptr_array_new_with_free_func(kernel_free),
      .backends = g_ptr_array_new_with_free_func((GDestroyNotify)backend_free),
      .param_choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
      .offered.rows = g_array_new(FALSE, FALSE, sizeof(wire_row))};
  return catalog;
}

static gboolean add_backend(struct catalog *catalog, opened_backend *backend, GError **error) {
  g_ptr_array_add(catalog->backends, backend);
  catalog->has_function |= backend->functions != NULL;
  catalog->has_built |= backend->isa != NULL;
  if (backend->first->unavailable) {
    catalog->offered.has_unread_table = true;
    add_kernel(catalog, backend,
               (struct kernel){.backend = backend->name, .argument = backend->argument},
               backend->first, false);
    return TRUE;
  }
  for (guint index = 0; index < backend->rows->len; index++) {
    const wire_row *row = row_of(backend, index);
    g_array_append_vals(catalog->offered.rows, row, 1);
    if (selection_includes(&catalog->settings.wanted, row) &&
        selection_includes(&backend->request.wanted, row) &&
        !add_row(catalog, backend, index, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

gboolean catalog_open(struct catalog *catalog, const backend_request *request, const char *prefix,
                      GError **error) {
  opened_backend *backend = selection_validate(&request->wanted, error)
                                ? backend_open(&catalog->settings, request, prefix, error)
                                : NULL;
  return backend && add_backend(catalog, backend, error);
}

gboolean catalog_open_all(struct catalog *catalog, const GArray *requests, const char *prefix,
                          GError **error) {
  for (guint i = 0; i < requests->len; i++) {
    if (!catalog_open(catalog, &g_array_index(requests, backend_request, i), prefix, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

// An option that nothing took would otherwise pass for having had its effect.
static gboolean check_options_taken(const struct catalog *catalog, GError **error) {
  const backend_request *given = &catalog->settings.given;
  if ((given->signature || given->overread >= 0 || given->call) && !catalog->has_function) {
    return fail(error, ERROR_BAD_INPUT,
                "--%s is for a bare function, as in --backend libmine.so:my_exp",
                given->signature ? "signature" : (given->call ? "call" : "overread"));
  }
  return catalog->has_built || !(given->isas || given->cflags) ||
         fail(error, ERROR_BAD_INPUT,
              "--%s is for a source or a --call, as in --backend mine.c:my_exp",
              given->isas ? "isa" : "cflags");
}

gboolean catalog_validate(const struct catalog *catalog, GError **error) {
  const selection *wanted = &catalog->settings.wanted;
  return check_options_taken(catalog, error) &&
         selection_check_known(wanted, &catalog->offered, error) &&
         ((catalog->settings.flags & ONLY_LISTED) ||
          selection_check_each_value(wanted, &catalog->offered, error));
}

void catalog_free(struct catalog *catalog) {
  g_ptr_array_unref(catalog->kernels);
  g_ptr_array_unref(catalog->backends);
  g_ptr_array_unref(catalog->param_choices);
  g_array_unref(catalog->offered.rows);
  g_free(catalog);
}

void catalog_tell_assumptions(const struct catalog *catalog) {
  EACH_POINTER(const opened_backend, backend, catalog->backends) {
    const char *told = NULL;
    for (guint i = 0; backend->functions && i < backend->functions->len; i++) {
      const char *assumed = function_of(backend, i)->assumed;
      if (assumed && assumed != told) {
        tell("%s: assumed %s from the %s", backend->name, assumed,
             function_of(backend, i)->is_declared ? "declaration" : "name");
      }
      told = assumed;
    }
  }
}

// A family is the kernels of one operation and pair of types.
static gboolean in_family(const void *family, const void *member) {
  const struct kernel *first = ((const GPtrArray *)family)->pdata[0];
  const struct kernel *k = member;
  return first->op == k->op && type_pair_equal(first->types, k->types);
}

// Else most problems would have a parameter that none of the kernels is passed, and go untried.
static void narrow_params(const struct catalog *catalog, struct assignment *assignment) {
  g_autoptr(GPtrArray) all_terms = g_ptr_array_new();
  EACH_POINTER(const struct kernel, k, assignment->kernels) {
    if (!k->function && !k->client) {
      return;
    }
    g_ptr_array_add(all_terms, (void *)(k->client ? &k->client->terms : &k->function->terms));
  }
  struct problem *base = &assignment->base;
  GPtrArray *choices = call_terms_sample_params(all_terms, base->op, base->types, base->seed);
  if (choices) {
    g_ptr_array_add(catalog->param_choices, choices);
  }
  base->param_choices = choices;
  EACH_STRUCT(struct problem, problem, assignment->problems) { problem->param_choices = choices; }
}

gboolean catalog_assign(const struct catalog *catalog, struct assignments *assignments,
                        GError **error) {
  g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  EACH_POINTER(struct kernel, k, catalog->kernels) {
    guint family = families->len;
    if (k->skip) {
      continue;
    }
    if (!g_ptr_array_find_with_equal_func(families, k, in_family, &family)) {
      g_ptr_array_add(families, g_ptr_array_new());
    }
    g_ptr_array_add(families->pdata[family], k);
  }
  EACH_POINTER(GPtrArray, family, families) {
    bool has_bare_function = false; // which has no other type for typed-out values to go to
    EACH_POINTER(const struct kernel, k, family) { has_bare_function |= k->function != NULL; }
    const struct kernel *first = family->pdata[0];
    assignments_offer(assignments, first->op, first->types, family, has_bare_function);
  }
  if (families->len && !assignments_finish(assignments, error)) {
    return FALSE;
  }
  EACH_POINTER(struct assignment, each, assignments->all) {
    narrow_params(catalog, each);
    EACH_POINTER(const struct kernel, k, each->kernels) {
      if (k->client) {
        k->client->given_problems = each->problems;
      }
    }
  }
  tell_notes(assignments->notes);
  return TRUE;
}

void catalog_append_skips(const struct catalog *catalog, enum kind kind, GPtrArray *results) {
  EACH_POINTER(const struct kernel, k, catalog->kernels) {
    if (k->skip) {
      g_ptr_array_add(results,
                      conclude(kernel_new_result(k, kind), VERDICT_SKIP, k->skip_code, k->skip));
    }
  }
}
