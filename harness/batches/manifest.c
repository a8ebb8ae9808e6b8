#include "harness/batches/manifest.h"

#include <inttypes.h>
#include <jansson.h>

#include <ulpbench/backend.h>

#include "harness/errors.h"
#include "harness/version.h"

static bool read_fields(json_t *object, manifest *made) {
  const char *op = NULL;
  const char *types = NULL;
  const char *axis = NULL;
  const char *params = NULL;
  const char *seed = NULL;
  const char *calls = NULL;
  gint64 axis_number = 0;
  guint64 call_count = 0;
  if (json_unpack(object, "{s:s, s:s, s:s, s:s, s:s, s:s}", "op", &op, "types", &types, "axis",
                  &axis, "params", &params, "seed", &seed, "calls", &calls) != 0 ||
      !type_pair_parse(types, &made->types) ||
      !g_ascii_string_to_signed(axis, 10, -ULPB_MAX_RANK, ULPB_MAX_RANK - 1, &axis_number, NULL) ||
      !g_ascii_string_to_signed(seed, 10, G_MININT64, G_MAXINT64, &made->seed, NULL) ||
      !g_ascii_string_to_unsigned(calls, 10, 1, G_MAXUINT, &call_count, NULL)) {
    return false;
  }
  made->op = g_intern_string(op);
  made->axis = (int)axis_number;
  made->params = *params ? g_intern_string(params) : NULL;
  made->calls = call_count;
  return true;
}

gboolean manifest_parse(const char *metadata, manifest *made, GError **error) {
  *made = (manifest){0};
  json_t *object = metadata ? json_loads(metadata, 0, NULL) : NULL;
  const bool is_ours = object ? json_object_get(object, "ulpbench") != NULL
                              : metadata && strstr(metadata, "\"ulpbench\"");
  const bool is_sound = !is_ours || read_fields(object, made);
  json_decref(object);
  return is_sound || fail(error, ERROR_BAD_INPUT,
                          "its record of what the batch was made for is damaged; make it again");
}

char *manifest_text(const manifest *made) {
  g_autofree char *types = type_pair_text(made->types);
  json_t *object = json_pack(
      "{s:s, s:s, s:s, s:o, s:s, s:o, s:o}", "ulpbench", ULPBENCH_VERSION, "op", made->op, "types",
      types, "axis", json_sprintf("%d", made->axis), "params", made->params ? made->params : "",
      "seed", json_sprintf("%" PRId64, made->seed), "calls", json_sprintf("%zu", made->calls));
  char *text = json_dumps(object, JSON_ENSURE_ASCII);
  json_decref(object);
  return text;
}
