#include "harness/gate/lineup.h"

#include "harness/errors.h"
#include "harness/project/requests.h"

// Marks the base's backends. The names within one folder have no slash.
#define BASE_MARK "base/"

const char *base_name_in(const char *backend) {
  return g_str_has_prefix(backend, BASE_MARK) ? backend + strlen(BASE_MARK) : NULL;
}

// A project's new section may also need flags or files that the revision lacks.
static bool is_new(const side *one, const backend_request *request, const GError *cause) {
  return g_ptr_array_find_with_equal_func(one->unlisted, request->name, g_str_equal, NULL) &&
         (cause->code == ERROR_NOT_FOUND ||
          (request->is_section && cause->code == ERROR_BAD_INPUT));
}

static gboolean enter(struct catalog *joint, const sides *both, const side *one, GError **error) {
  const bool is_base = one == &both->base;
  g_array_append_vals(joint->offered.rows, one->stored.rows->data, one->stored.rows->len);
  joint->offered.has_unread_table |= one->stored.has_unread_table;
  for (guint i = 0; i < one->requests->len; i++) {
    const backend_request *request = &g_array_index(one->requests, backend_request, i);
    g_autoptr(GError) cause = NULL;
    if (open_request(joint, request, is_base ? BASE_MARK : "", &cause)) {
      continue;
    }
    if (!is_new(one, request, cause)) {
      if (is_base && both->revision) {
        g_prefix_error(&cause, "at %s: ", both->revision);
      }
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    }
    add_text(both->notes,
             cause->code == ERROR_NOT_FOUND
                 ? "%s is new since %s, so it is only verified"
                 : "%s is newly listed, and does not build at %s, so it is only verified",
             request->name, both->revision);
    g_array_remove_index(one->requests, i--);
  }
  return TRUE;
}

struct lineup *lineup_open(catalog_settings settings, const sides *both,
                           struct assignments *assignments, GError **error) {
  assignments_withdraw(assignments);
  g_autoptr(owned_catalog) joint = catalog_create(settings, error);
  if (!joint || !enter(joint, both, &both->base, error) ||
      !enter(joint, both, &both->candidate, error) || !catalog_validate(joint, error) ||
      !catalog_assign(joint, assignments, error)) {
    return NULL;
  }
  return g_memdup2(
      &(struct lineup){.both = both, .joint = g_steal_pointer(&joint), .assignments = assignments},
      sizeof(struct lineup));
}

void lineup_free(struct lineup *lineup) {
  catalog_free(lineup->joint);
  g_free(lineup);
}

bool lineup_pairs(const struct lineup *lineup, const struct kernel *base,
                  const struct kernel *candidate) {
  const char *name = base_name_in(base->backend);
  return name && strcmp(sides_counterpart(lineup->both, name), candidate->backend) == 0 &&
         strcmp(base->row->variant, candidate->row->variant) == 0;
}

void lineup_add_to_sides(const struct lineup *lineup, const GPtrArray *results) {
  EACH_RESULT(result, results) {
    const char *name = base_name_in(result->backend);
    struct result *copy = result_copy(result);
    g_ptr_array_add(name ? lineup->both->base.results : lineup->both->candidate.results, copy);
    if (name) {
      sides_mark_as_base(lineup->both, copy, name);
    }
  }
}
