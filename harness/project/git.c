#include "harness/project/git.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdbool.h>

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/paths.h"

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

// Git sets these for its hooks, and they would override the folder.
static const char *const LOCAL_VARIABLES[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR",
                                              "GIT_INDEX_FILE", "GIT_PREFIX"};

// Each would write in the repository, or leave files out.
static const char *const SETTINGS[] = {"core.splitIndex=false",    "core.sparseCheckout=false",
                                       "index.sparse=false",       "core.fsmonitor=false",
                                       "core.hooksPath=/dev/null", "submodule.recurse=false"};

// Its standard output, or an error with its first line of complaint. `index` may be NULL.
static GBytes *git(const char *folder, const char *index, const char **words, GError **error) {
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  for (size_t i = 0; i < G_N_ELEMENTS(LOCAL_VARIABLES); i++) {
    g_subprocess_launcher_unsetenv(launcher, LOCAL_VARIABLES[i]);
  }
  g_subprocess_launcher_setenv(launcher, "GIT_LFS_SKIP_SMUDGE", "1", TRUE);
  if (index) {
    g_subprocess_launcher_setenv(launcher, "GIT_INDEX_FILE", index, TRUE);
  }
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "git", "-C", folder, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
    g_strv_builder_add_many(builder, "-c", SETTINGS[i], NULL);
  }
  g_strv_builder_addv(builder, words);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GSubprocess) child =
      g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, &cause);
  g_autoptr(GBytes) output = NULL;
  g_autoptr(GBytes) complaint = NULL;
  if (!child || !g_subprocess_communicate(child, NULL, NULL, &output, &complaint, &cause)) {
    fail(error, ERROR_UNAVAILABLE, "cannot run git (%s); install Debian's git", cause->message);
    return NULL;
  }
  if (g_subprocess_get_successful(child)) {
    return g_steal_pointer(&output);
  }
  g_autofree char *text = g_strndup(g_bytes_get_data(complaint, NULL), g_bytes_get_size(complaint));
  fail(error, ERROR_BAD_INPUT, "git: %s", text ? g_strchomp(text) : "it failed");
  return NULL;
}

// Its output, cut at each `end`.
static GStrv git_records(const char *folder, const char *index, const char **words, char end,
                         GError **error) {
  g_autoptr(GBytes) output = git(folder, index, words, error);
  if (!output) {
    return NULL;
  }
  size_t size = 0;
  const char *bytes = g_bytes_get_data(output, &size);
  g_autoptr(GPtrArray) records = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  for (size_t i = 0, start = 0; i < size; i++) {
    if (bytes[i] == end) {
      g_ptr_array_add(records, g_strndup(bytes + start, i - start));
      start = i + 1;
    }
  }
  return (GStrv)g_ptr_array_free(g_steal_pointer(&records), FALSE);
}

static char *git_line(const char *folder, const char **words, GError **error) {
  g_auto(GStrv) lines = git_records(folder, NULL, words, '\n', error);
  return lines ? g_strjoinv("\n", lines) : NULL;
}

char *git_top(const char *folder, GError **error) {
  g_autofree char *top = git_line(folder, WORDS("rev-parse", "--show-toplevel"), error);
  return top ? path_resolved(top) : NULL;
}

char *git_commit(const char *top, const char *revision, GError **error) {
  // In two steps, since a revision such as ":/text" would take the suffix for its own.
  g_autofree char *object =
      git_line(top, WORDS("rev-parse", "--quiet", "--verify", "--end-of-options", revision), NULL);
  g_autofree char *peeled = object ? g_strconcat(object, "^{commit}", NULL) : NULL;
  char *commit = peeled && g_ascii_isxdigit(*peeled)
                     ? git_line(top, WORDS("rev-parse", "--quiet", "--verify", peeled), NULL)
                     : NULL;
  if (!commit) {
    g_autofree char *shallow = git_line(top, WORDS("rev-parse", "--is-shallow-repository"), NULL);
    fail(error, ERROR_BAD_INPUT, "%s has no revision '%s'%s", top, revision,
         g_strcmp0(shallow, "true") == 0 ? "; it is a shallow clone, so fetch that revision, or "
                                           "raise actions/checkout's fetch-depth"
                                         : "");
  }
  return commit;
}

static bool has_files(const char *folder) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  return entries && g_dir_read_name(entries);
}

// Through an index of our own. `git archive` would leave out what is marked export-ignore.
static gboolean check_out(const char *repository, const char *commit, const char *tree,
                          GError **error) {
  g_autofree char *work = g_strconcat(tree, ".XXXXXX", NULL);
  if (!g_mkdtemp(work)) {
    return fail(error, ERROR_BAD_INPUT, "cannot write %s: %s", work, g_strerror(errno));
  }
  g_autofree char *index = g_build_filename(work, "index", NULL);
  g_autofree char *files = g_build_filename(work, "files", NULL);
  g_mkdir(files, 0777);
  g_autoptr(GBytes) read = git(
      files, index, WORDS("--git-dir", repository, "--work-tree=.", "read-tree", commit), error);
  g_autoptr(GBytes) written =
      read ? git(files, index,
                 WORDS("--git-dir", repository, "--work-tree=.", "checkout-index", "--all"), error)
           : NULL;
  // Another run may have been quicker.
  const gboolean done =
      written && (g_rename(files, tree) == 0 || errno == ENOTEMPTY ||
                  fail(error, ERROR_BAD_INPUT, "cannot write %s: %s", tree, g_strerror(errno)));
  remove_tree(work);
  return done;
}

// Its git folder: that of its checkout, or else the one that git keeps of a submodule that has been
// removed. NULL if it was never fetched.
static char *submodule_repository(const char *repository, const char *checkout, const char *path) {
  g_autofree char *link = g_build_filename(checkout, ".git", NULL);
  if (g_file_test(link, G_FILE_TEST_EXISTS)) {
    return git_line(checkout, WORDS("rev-parse", "--absolute-git-dir"), NULL);
  }
  // A linked working tree has submodules of its own, but may also use those of the main one.
  g_autofree char *common = git_line(
      repository, WORDS("--git-dir=.", "--work-tree=.", "rev-parse", "--git-common-dir"), NULL);
  g_autofree char *shared = g_canonicalize_filename(common ? common : ".", repository);
  g_autofree char *kept = g_build_filename(shared, "modules", path, NULL);
  return has_files(kept) ? g_steal_pointer(&kept) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): submodules have submodules
static gboolean unpack(const char *repository, const char *checkout, const char *commit,
                       const char *tree, GError **error) {
  if (!has_files(tree) && !check_out(repository, commit, tree, error)) {
    return FALSE;
  }
  g_auto(GStrv) entries = git_records(
      tree, NULL, WORDS("--git-dir", repository, "--work-tree=.", "ls-tree", "-rz", commit), '\0',
      error);
  for (GStrv entry = entries; entry && *entry; entry++) {
    if (!g_str_has_prefix(*entry, "160000 commit ")) {
      continue;
    }
    g_auto(GStrv) fields = g_strsplit(*entry + strlen("160000 commit "), "\t", 2);
    g_autofree char *its_checkout = g_build_filename(checkout, fields[1], NULL);
    g_autofree char *its_tree = g_build_filename(tree, fields[1], NULL);
    g_autofree char *its_repository = submodule_repository(repository, its_checkout, fields[1]);
    if (its_repository && !unpack(its_repository, its_checkout, fields[0], its_tree, error) &&
        has_files(its_checkout)) {
      g_prefix_error(error, "fetch commit %s in the submodule %s: ", fields[0], fields[1]);
      return FALSE;
    }
    g_clear_error(error); // in one that is not in use
  }
  return entries != NULL;
}

gboolean git_unpack(const char *top, const char *commit, const char *tree, GError **error) {
  g_autofree char *repository = git_line(top, WORDS("rev-parse", "--absolute-git-dir"), error);
  return repository && unpack(repository, top, commit, tree, error);
}

GStrv git_ignored_files(const char *top, GError **error) {
  return git_records(top, NULL,
                     WORDS("ls-files", "-z", "--others", "--ignored", "--exclude-standard"), '\0',
                     error);
}
