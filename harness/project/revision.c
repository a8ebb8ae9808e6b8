#include "harness/project/revision.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <unistd.h>
#include <utime.h>

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/paths.h"
#include "harness/project/git.h"
#include "harness/project/requests.h"

enum { KEPT_SECONDS = 7 * 24 * 60 * 60, SHORT_DIGITS = 12 };

typedef struct {
  const char *top;  // of the working tree
  const char *tree; // the revision's
  const char *label;
  bool is_built; // by the user's command
  GStrv ignored; // by git, in the working tree
  const GRegex *header;
  GPtrArray *notes;
} trees;

static const char *intern_path(char *path) {
  g_autofree char *owned = path;
  return g_intern_string(owned);
}

static void remove_unused_trees(const char *folder) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *doomed = g_strconcat(path, ".old", NULL); // so that half a tree is never used
    GStatBuf status;
    if (g_lstat(path, &status) == 0 && status.st_mtime < time(NULL) - KEPT_SECONDS &&
        g_rename(path, doomed) == 0) {
      remove_tree(doomed);
    }
  }
}

// The same in each run, so that what was compiled there stays in the cache.
static const char *tree_for(const char *top, const char *commit, const char *build) {
  g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "ulpbench", "revisions", NULL);
  g_mkdir_with_parents(cache, 0700);
  g_autofree char *folder = path_resolved(cache);
  g_autofree char *use = g_strjoin("\n", top, build, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, use, -1);
  const char *tree =
      intern_path(g_strdup_printf("%s/%s-%.*s", folder, commit, SHORT_DIGITS, digest));
  g_utime(tree, NULL);
  remove_unused_trees(folder);
  return tree;
}

// A path may be a pattern of sources.
static bool names_files(const char *path) {
  glob_t found = {0};
  const bool matches = g_file_test(path, G_FILE_TEST_EXISTS) || glob(path, 0, NULL, &found) == 0;
  globfree(&found);
  return matches;
}

// The rest of an absolute path within the folder `outer`, or NULL if it leads elsewhere.
static const char *within(const char *outer, const char *inner) {
  const size_t length = strlen(outer);
  return g_str_has_prefix(inner, outer) && (!inner[length] || inner[length] == '/') ? inner + length
                                                                                    : NULL;
}

// Where an absolute path leads at the revision. One that is outside the repository stays.
static const char *at_revision(const trees *t, const char *path) {
  g_autofree char *resolved = path_resolved(path);
  const char *rest = within(t->top, path) ? within(t->top, path) : within(t->top, resolved);
  return rest && !within(t->tree, path) ? intern_path(g_strconcat(t->tree, rest, NULL))
                                        : g_intern_string(path);
}

// A build makes these, such as config.h, and nothing else stands in for them at the revision.
static gboolean link_generated_headers(const trees *t, GError **error) {
  g_autofree char *cache = g_path_get_dirname(t->tree);
  for (GStrv name = t->ignored; *name; name++) {
    g_autofree char *file = g_canonicalize_filename(*name, t->top);
    if (!g_regex_match(t->header, *name, 0, NULL) || within(cache, file)) {
      continue;
    }
    g_autofree char *link = g_canonicalize_filename(*name, t->tree);
    g_autofree char *parent = g_path_get_dirname(link);
    g_autofree char *real_parent = path_resolved(parent);
    if (within(t->tree, real_parent) && g_mkdir_with_parents(parent, 0777) == 0 &&
        symlink(file, link) != 0 && errno != EEXIST) {
      return fail(error, ERROR_BAD_INPUT, "cannot write %s: %s", link, g_strerror(errno));
    }
  }
  return TRUE;
}

static gboolean build_in(const char *tree, const char *command, GError **error) {
  g_auto(GStrv) words = NULL;
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  g_subprocess_launcher_set_cwd(launcher, tree);
  g_subprocess_launcher_setenv(launcher, "PWD", tree, TRUE);
  g_subprocess_launcher_take_stdout_fd(launcher, dup(STDERR_FILENO));
  g_autoptr(GSubprocess) child =
      g_shell_parse_argv(command, NULL, &words, error)
          ? g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error)
          : NULL;
  if (child && g_subprocess_wait_check(child, NULL, error)) {
    return TRUE;
  }
  g_prefix_error(error, "--build-base: ");
  return FALSE;
}

// A path that is meant from `folder` in the working tree, as it must be spelled at the revision.
// There the compiler runs in the counterpart of `folder`, so most relative ones stay.
static const char *moved_path(const trees *t, const char *folder, const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, folder);
  const char *moved = at_revision(t, whole);
  const bool stays = !g_path_is_absolute(path) && !strstr(path, "..") && within(t->top, folder);
  const bool is_path = names_files(whole) || names_files(moved);
  return *path && is_path && !stays ? moved : g_intern_string(path);
}

// Of FILE or FILE:FUNCTION. A function's name may have colons too.
static size_t file_length(const char *folder, const char *backend) {
  for (const char *end = backend + strlen(backend); end > backend; end--) {
    g_autofree char *file = !*end || *end == ':' ? g_strndup(backend, end - backend) : NULL;
    g_autofree char *path = file ? g_canonicalize_filename(file, folder) : NULL;
    if (path && names_files(path)) {
      return end - backend;
    }
  }
  return strcspn(backend, ":");
}

// The file of FILE or FILE:FUNCTION, in full. NULL if there is none, as for a library that the
// loader finds.
static const char *file_of(const char *folder, const char *backend) {
  g_autofree char *file = g_strndup(backend, file_length(folder, backend));
  const char *whole = intern_path(g_canonicalize_filename(file, folder));
  return names_files(whole) ? whole : NULL;
}

static const char *with_file(const char *folder, const char *backend, const char *file) {
  return intern_path(g_strconcat(file, backend + file_length(folder, backend), NULL));
}

static const char *moved_backend(const trees *t, const char *folder, const char *backend) {
  g_autofree char *spelled = g_strndup(backend, file_length(folder, backend));
  const char *file = file_of(folder, backend);
  // In full, or the loader would look among the system's for a library that the revision lacks.
  return with_file(folder, backend, file ? at_revision(t, file) : moved_path(t, folder, spelled));
}

static bool holds_ignored_file(const trees *t, const char *path, const GRegex *kind) {
  for (GStrv name = t->ignored; name && *name; name++) {
    g_autofree char *file = g_build_filename(t->top, *name, NULL);
    if (within(path, file) && (!kind || g_regex_match(kind, *name, 0, NULL))) {
      return true;
    }
  }
  return false;
}

// A build's folder of headers might hold copies of those that changed.
static void note_shared_headers(const trees *t, const char *folder, const char *included) {
  g_autofree char *whole = g_canonicalize_filename(included, folder);
  if (within(t->top, whole) && !within(whole, folder) && holds_ignored_file(t, whole, t->header)) {
    add_text(t->notes, "both sides use the working tree's headers that git ignores in %s",
             included);
  }
}

static GStrv moved_flags(const trees *t, const char *folder, GStrv cflags) {
  g_autoptr(GRegex) option = g_regex_new(
      "^(-[IL]|-isystem|-iquote|-idirafter|-include|-imacros|@|-[^=]*=\"?|-.*|)(.*?)(\"?)\\z",
      G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GString) moved = g_string_new(NULL);
  for (GStrv text = cflags; text && *text; text++) {
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(*text, NULL, &words, NULL); // the candidate's build tells of a mistake
    for (GStrv word = words; word && *word; word++) {
      g_auto(GStrv) parts = g_regex_split(option, *word, 0);
      if (g_strv_length(parts) >= 4) {
        note_shared_headers(t, folder, parts[2]);
        g_free(*word);
        *word = g_strconcat(parts[1], moved_path(t, folder, parts[2]), parts[3], NULL);
      }
      g_autofree char *quoted = shell_word(*word);
      append_piece(moved, " ", quoted);
    }
  }
  return intern_lists(moved->len ? (char *[]){moved->str, NULL} : NULL, NULL);
}

// Else the working tree's kernel would be compared with itself, or with nothing, and pass.
static gboolean check_is_tracked(const trees *t, const backend_request *request, GError **error) {
  const char *file = file_of(request->folder, request->backend);
  if (!file || !within(t->top, file)) {
    return TRUE;
  }
  g_autofree char *there = path_resolved(at_revision(t, file));
  const bool is_untracked = names_files(there) ? within(t->top, there) && !within(t->tree, there)
                                               : holds_ignored_file(t, file, NULL);
  return !is_untracked ||
         fail(error, ERROR_BAD_INPUT,
              "%s is not kept in git, so %s has none; name its source, or give --build-base", file,
              t->label);
}

// `request` is spelled as in the working tree.
static gboolean add_moved(const trees *t, backend_request request, GArray *resolved,
                          GError **error) {
  if (!check_is_tracked(t, &request, error)) {
    return FALSE;
  }
  const char *folder = request.folder;
  const char *reference = request.reference ? file_of(folder, request.reference) : NULL;
  if (reference) { // both sides are held to the same one
    request.reference = with_file(folder, request.reference, reference);
  }
  request.backend = moved_backend(t, folder, request.backend);
  request.cflags = moved_flags(t, folder, request.cflags);
  request.folder = at_revision(t, folder);
  g_mkdir_with_parents(request.folder, 0777);
  g_autoptr(GArray) one = g_array_append_val(requests_like(&request, NULL), request);
  g_autoptr(GArray) found = request_load_reference((backend_request *)one->data, error)
                                ? requests_resolve(one, error)
                                : NULL;
  if (found) {
    g_array_append_vals(resolved, found->data, found->len);
  }
  return found != NULL;
}

// Of the project's file at the revision, which may have none of them, or may not exist.
static gboolean add_listed(const trees *t, const char *backend, const backend_request *given,
                           GArray *resolved, GError **error) {
  const char *path = project_path(backend);
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);
  const char *folder = intern_path(path_resolved(parent));
  g_autofree char *old_path = g_build_filename(at_revision(t, folder), name, NULL);
  g_autofree char *old_backend = g_strconcat(old_path, backend + strlen(path), NULL);
  g_autoptr(GArray) listed = requests_like(given, NULL);
  g_autoptr(GError) cause = NULL;
  if (g_file_test(old_path, G_FILE_TEST_EXISTS) &&
      !requests_add(listed, old_backend, given, &cause) && cause->code != ERROR_NOT_FOUND) {
    return fail(error, ERROR_BAD_INPUT, "%s", cause->message);
  }
  EACH_STRUCT(backend_request, request, listed) {
    request->folder = folder;
    if (!add_moved(t, *request, resolved, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

static bool lists_kernel(const GArray *resolved, const char *name) {
  EACH_STRUCT(const backend_request, request, resolved) {
    if (is_named_after(request->name, name)) {
      return true;
    }
  }
  return false;
}

static gboolean add_unlisted(const trees *t, const char *backend, const backend_request *given,
                             revision_backends *found, GError **error) {
  g_autoptr(GArray) current = requests_like(given, NULL);
  if (!requests_add(current, backend, given, error)) {
    return FALSE;
  }
  EACH_STRUCT(backend_request, request, current) {
    if (request->is_section && lists_kernel(found->requests, request->name)) {
      continue;
    }
    const guint first = found->requests->len;
    g_autoptr(GError) cause = NULL;
    request->folder = request->folder ? request->folder : intern_path(path_resolved("."));
    if (!add_moved(t, *request, found->requests, &cause)) {
      if (cause->code != ERROR_NOT_FOUND || t->is_built) {
        return fail(error, ERROR_BAD_INPUT, "%s", cause->message);
      }
      add_text(t->notes, "%s is new since %s, so it is only verified",
               request->name ? request->name : backend, t->label);
    }
    for (guint i = first; i < found->requests->len && !t->is_built; i++) {
      add_text(found->unlisted, "%s", g_array_index(found->requests, backend_request, i).name);
    }
  }
  return TRUE;
}

static char *top_around(const char *backend, GError **error) {
  g_autofree char *here = path_resolved(".");
  const char *file = file_of(here, project_path(backend) ? project_path(backend) : backend);
  if (!file) {
    fail(error, ERROR_BAD_INPUT, "--rev needs a file in a git repository, and %s names none",
         backend);
    return NULL;
  }
  const char *folder = intern_path(g_path_get_dirname(file));
  while (!g_file_test(folder, G_FILE_TEST_IS_DIR)) { // it is a pattern
    folder = intern_path(g_path_get_dirname(folder));
  }
  return git_top(folder, error);
}

gboolean backends_at_revision(revision_settings settings, const char *backend,
                              const backend_request *given, revision_backends *found,
                              GPtrArray *notes, GError **error) {
  g_autofree char *top = top_around(backend, error);
  g_autofree char *commit = top ? git_commit(top, settings.revision, error) : NULL;
  if (!commit) {
    return FALSE;
  }
  found->label = g_str_has_prefix(commit, settings.revision)
                     ? intern_format("%.*s", SHORT_DIGITS, commit)
                     : intern_format("%s (%.*s)", settings.revision, SHORT_DIGITS, commit);
  // A build makes its own headers, and would write through links to the working tree's.
  g_auto(GStrv) ignored = settings.build ? NULL : git_ignored_files(top, error);
  g_autoptr(GRegex) header =
      g_regex_new("(\\.(h|hh|hpp|hxx|inc|inl|def)|/)$", G_REGEX_RAW, 0, NULL);
  const trees t = {.top = top,
                   .tree = tree_for(top, commit, settings.build),
                   .label = found->label,
                   .is_built = settings.build,
                   .ignored = ignored,
                   .header = header,
                   .notes = notes};
  if ((settings.build || ignored) && git_unpack(top, commit, t.tree, error) &&
      (settings.build ? build_in(t.tree, settings.build, error)
                      : link_generated_headers(&t, error)) &&
      (!project_path(backend) || add_listed(&t, backend, given, found->requests, error)) &&
      add_unlisted(&t, backend, given, found, error)) {
    return TRUE;
  }
  g_prefix_error(error, "at %s: ", found->label);
  return FALSE;
}
