#include "harness/gate/lineup.h"

#include "reports/results.h"

// Marks the base's backends. The names within one folder have no slash.
#define BASE_MARK "base/"

static const char *base_name_in(const char *backend) {
  return g_str_has_prefix(backend, BASE_MARK) ? g_intern_string(backend + strlen(BASE_MARK)) : NULL;
}

static void enter(lineup *field, const options *given, const side *one, const char *mark,
                  catalog_flags flags) {
  if (!one->paths->len) {
    return;
  }
  options own = *given;
  own.backends = (GStrv)one->paths->pdata;
  catalog *selected = catalog_open(&own, flags | ONE_OF_TWO);
  g_ptr_array_add(field->catalogs, selected);
  for (guint i = 0; i < selected->kernels->len; i++) {
    kernel *k = selected->kernels->pdata[i];
    g_autofree char *marked = g_strconcat(mark, k->backend, NULL);
    k->backend = g_intern_string(marked);
    g_ptr_array_add(field->joint.kernels, k);
  }
}

lineup *lineup_open(const options *given, const sides *both, catalog_flags flags) {
  lineup *field = g_new(lineup, 1);
  *field = (lineup){both,
                    g_ptr_array_new_with_free_func((GDestroyNotify)catalog_free),
                    {.kernels = g_ptr_array_new()},
                    assignments_new(given, false)};
  enter(field, given, &both->base, BASE_MARK, flags);
  enter(field, given, &both->candidate, "", flags);
  catalog_assign(&field->joint, field->list);
  return field;
}

void lineup_free(lineup *field) {
  assignments_free(field->list);
  g_ptr_array_unref(field->joint.kernels);
  g_ptr_array_unref(field->catalogs);
  g_free(field);
}

bool lineup_pairs(const lineup *field, const kernel *base, const kernel *candidate) {
  const char *name = base_name_in(base->backend);
  return name && strcmp(sides_counterpart(field->both, name), candidate->backend) == 0 &&
         strcmp(base->row->variant, candidate->row->variant) == 0;
}

void lineup_file_results(const lineup *field, const json_t *results) {
  FOR_EACH(result, results) {
    const char *name = base_name_in(text_at(result, "backend"));
    if (name) {
      sides_add_base_result(field->both, result, name);
    } else {
      json_array_append(field->both->candidate.results, result);
    }
  }
}
