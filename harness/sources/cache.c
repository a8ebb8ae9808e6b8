#include "harness/sources/cache.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <utime.h>

#include "harness/errors.h"
#include "harness/io/files.h"

enum { MOST_HASHED_BYTES = 1 << 20, KEPT_SECONDS = 30 * 24 * 3600, NAME_DIGITS = 32 };

// The library's file name, each dependency's path and stamp, and the notes.
#define ENTRY_TYPE "(aya(ayay)v)"

static char *cache_file(const char *name) {
  return g_build_filename(g_get_user_cache_dir(), "ulpbench", name, NULL);
}

static char *name_for(const void *bytes, size_t count, const char *suffix) {
  g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, count);
  return g_strdup_printf("%.*s%s", NAME_DIGITS, digest, suffix);
}

static char *name_by_contents(const char *path, const char *suffix) {
  g_autofree char *contents = NULL;
  size_t bytes = 0;
  return g_file_get_contents(path, &contents, &bytes, NULL) ? name_for(contents, bytes, suffix)
                                                            : g_strdup("");
}

static char *entry_file(const char *recipe) {
  g_autofree char *name = name_for(recipe, strlen(recipe), ".entry");
  return cache_file(name);
}

// A small file is known by its contents, so that a new checkout of the same text compiles nothing.
static char *stamp_of(const char *path, struct stat *status) {
  *status = (struct stat){0};
  if (stat(path, status) != 0 || !S_ISREG(status->st_mode)) {
    return g_strdup("");
  }
  return status->st_size <= MOST_HASHED_BYTES
             ? name_by_contents(path, "")
             : g_strdup_printf("%jd %jd.%ld", (intmax_t)status->st_size,
                               (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

static gboolean refuse_cache(GError **error) {
  const int cause = errno;
  g_autofree char *folder = cache_file(NULL);
  return fail(error, ERROR_BAD_INPUT,
              "cannot build in %s: %s; set XDG_CACHE_HOME to another folder", folder,
              g_strerror(cause));
}

// File times advance in ticks. After the next one, whatever was saved before now is seen to be
// older.
static bool next_tick(const char *path, struct stat *status) {
  enum { MOST_WAITS = 3000 };
  struct stat first;
  bool works = stat(path, &first) == 0;
  *status = first;
  for (int i = 0; works && i < MOST_WAITS && status->st_ctim.tv_sec == first.st_ctim.tv_sec &&
                  status->st_ctim.tv_nsec == first.st_ctim.tv_nsec;
       i++) {
    g_usleep(G_TIME_SPAN_MILLISECOND);
    works = g_utime(path, NULL) == 0 && stat(path, status) == 0;
  }
  return works;
}

gboolean workspace_open(workspace *space, GError **error) {
  g_autofree char *folder = cache_file(NULL);
  g_autofree char *relative = cache_file("XXXXXX.work");
  g_autofree char *path = g_canonicalize_filename(relative, NULL);
  struct stat status;
  if (g_mkdir_with_parents(folder, 0700) != 0 || !g_mkdtemp(path) || !next_tick(path, &status)) {
    return refuse_cache(error);
  }
  *space = (workspace){.path = g_steal_pointer(&path), .made = status.st_ctim};
  return TRUE;
}

void workspace_close(workspace *space) {
  if (space->path) {
    remove_tree(space->path);
  }
  g_clear_pointer(&space->path, g_free);
}

static bool are_unchanged(GVariantIter *dependencies) {
  const char *path = NULL;
  const char *stored = NULL;
  while (g_variant_iter_next(dependencies, "(^&ay^&ay)", &path, &stored)) {
    struct stat status;
    g_autofree char *stamp = stamp_of(path, &status);
    if (strcmp(stamp, stored) != 0) {
      return false;
    }
  }
  return true;
}

char *cache_find(const char *recipe, const GVariantType *type, GVariant **notes) {
  g_autofree char *file = entry_file(recipe);
  g_autoptr(GBytes) contents = read_file(file, NULL);
  if (!contents) {
    return NULL;
  }
  g_autoptr(GVariant) entry = g_variant_new_from_bytes(G_VARIANT_TYPE(ENTRY_TYPE), contents, FALSE);
  const char *name = NULL;
  g_autoptr(GVariantIter) dependencies = NULL;
  g_autoptr(GVariant) stored = NULL;
  g_variant_get(entry, "(^&aya(ayay)v)", &name, &dependencies, &stored);
  g_autofree char *library = cache_file(name);
  g_autofree char *due = name_by_contents(library, ".so");
  if (!*name || strcmp(name, due) != 0 || !g_variant_is_of_type(stored, type) ||
      !are_unchanged(dependencies)) {
    return NULL;
  }
  g_utime(file, NULL);
  g_utime(library, NULL);
  *notes = g_steal_pointer(&stored);
  return g_canonicalize_filename(library, NULL);
}

static void remove_unused(time_t now) {
  g_autofree char *path = cache_file(NULL);
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *file = cache_file(name);
    struct stat status;
    if (lstat(file, &status) == 0 && status.st_mtime < now - KEPT_SECONDS &&
        g_regex_match_simple("\\.(entry|so|work|case)$", name, G_REGEX_RAW, 0)) {
      remove_tree(file);
    }
  }
}

// NULL if a file has changed since the build began: the compiler may have read either text.
static GVariant *stamps_of(GHashTable *dependencies, struct timespec began) {
  g_auto(GVariantBuilder) stamps = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));
  g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(dependencies, NULL);
  for (const char **path = paths; *path; path++) {
    struct stat status;
    g_autofree char *stamp = stamp_of(*path, &status);
    stat(*path, &status); // again, since it may have changed while it was read
    const struct timespec changed = status.st_ctim;
    if (*stamp && (changed.tv_sec == began.tv_sec ? changed.tv_nsec >= began.tv_nsec
                                                  : changed.tv_sec > began.tv_sec)) {
      return NULL;
    }
    g_variant_builder_add(&stamps, "(^ay^ay)", *path, stamp);
  }
  return g_variant_builder_end(&stamps);
}

char *cache_store(const workspace *space, const char *recipe, const char *library,
                  GHashTable *dependencies, GVariant *notes, GError **error) {
  remove_unused(space->made.tv_sec);
  g_autofree char *name = name_by_contents(library, ".so");
  g_autofree char *kept = cache_file(name);
  if (g_rename(library, kept) != 0) {
    refuse_cache(error);
    return NULL;
  }
  GVariant *stamps = !dependencies ? NULL : stamps_of(dependencies, space->made);
  if (stamps) {
    g_autoptr(GVariant) entry = g_variant_new("(^ay@a(ayay)v)", name, stamps, notes);
    g_autofree char *file = entry_file(recipe);
    g_file_set_contents_full(file, g_variant_get_data(entry), (gssize)g_variant_get_size(entry),
                             G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
  }
  return g_canonicalize_filename(kept, NULL);
}
