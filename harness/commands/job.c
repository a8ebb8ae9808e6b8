#include "harness/commands/job.h"

#include "harness/catalog/backend_files.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/problems/user_shapes.h"
#include "harness/project/requests.h"
#include "harness/version.h"

enum { HASH_DIGITS = 16 };

static void hash_text(GChecksum *hash, const char *text) {
  g_checksum_update(hash, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void hash_shape(GChecksum *hash, const shape *extents, int axis) {
  g_autofree char *text = shape_text(extents);
  g_autofree char *along = g_strdup_printf("%d", axis < 0 ? axis + (int)extents->rank : axis);
  hash_text(hash, text);
  hash_text(hash, along);
}

static void hash_tensor(GChecksum *hash, const tensor_file *file, int axis) {
  const element_type *own = tensor_file_own_type(file);
  hash_text(hash, own ? own->name : "");
  hash_text(hash, LAYOUT_NAMES[file->order]);
  hash_shape(hash, &file->extents, axis);
  g_checksum_update(hash, g_bytes_get_data(file->data, NULL), (gssize)g_bytes_get_size(file->data));
}

// In their order, which decides the shard that each problem goes to.
static void hash_problems(GChecksum *hash, const struct options *options) {
  const problem_settings settings = problem_settings_of(options);
  GError *error = NULL;
  g_autoptr(owned_assignments) assignments = assignments_read(&settings, &error);
  if (!assignments) {
    die("%s", error->message);
  }
  hash_text(hash, LAYOUT_NAMES[settings.placement.input]);
  hash_text(hash, LAYOUT_NAMES[settings.placement.output]);
  for (guint i = 0; i < assignments->files->len; i++) {
    hash_tensor(hash, assignments->files->pdata[i], settings.has_axis ? settings.axis : -1);
  }
  for (guint i = 0; i < assignments->shapes->len; i++) {
    const user_shape *each = &g_array_index(assignments->shapes, user_shape, i);
    hash_text(hash, "shape");
    for (size_t input = 0; input < each->count; input++) {
      hash_shape(hash, &each->extents[input], each->axis);
    }
  }
}

// Only their names, and what projects say of them: each result carries its backend's build, which
// the merge compares.
static void hash_backends(GChecksum *hash, const struct options *options) {
  GError *error = NULL;
  const backend_request given = catalog_settings_of(options, 0).given;
  g_autoptr(GArray) requests = requests_for(options->backends, &given, &error);
  die_on(error);
  EACH_STRUCT(const backend_request, request, requests) { hash_text(hash, request->name); }
  for (GStrv backend = options->backends; *backend; backend++) {
    if (project_path(*backend)) {
      hash_text(hash, project_open(project_path(*backend), NULL)->text);
    }
  }
}

// No result carries a reference's build, so its file counts here.
static void hash_references(GChecksum *hash) {
  for (const operation *const *op = all_operations(); *op; op++) {
    g_autofree char *file = (*op)->reference ? backend_file((*op)->reference) : NULL;
    g_autofree char *contents = NULL;
    gsize bytes = 0;
    if (file && g_file_get_contents(file, &contents, &bytes, NULL)) {
      g_checksum_update(hash, (const guchar *)contents, (gssize)bytes);
    }
  }
}

char *job_hash(const command *which, const struct options *options) {
  g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
  g_autofree char *settings = options_job_text(options);
  hash_text(hash, ULPBENCH_VERSION);
  hash_text(hash, which->name);
  hash_text(hash, settings);
  hash_problems(hash, options);
  if (options->backends) {
    hash_backends(hash, options);
  }
  hash_references(hash);
  return g_strndup(g_checksum_get_string(hash), HASH_DIGITS);
}
