#include "harness/io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/errors.h"
#include "harness/io/paths.h"

char *own_file(const char *folder, const char *name) {
  g_autofree char *program = g_file_read_link(OWN_PROGRAM, NULL);
  g_autofree char *home = g_path_get_dirname(program);
  return g_build_filename(home, folder, name, NULL);
}

// A pipe gives its bytes only once, so they are kept.
static GBytes *read_pipe(const char *path, GError **error) {
  static GMutex lock;
  static GHashTable *drained;
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
  (void)locked;
  drained = drained ? drained : g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *identity = path_identity(path);
  GBytes *contents = g_hash_table_lookup(drained, identity);
  char *data = NULL;
  size_t bytes = 0;
  if (!contents && g_file_get_contents(path, &data, &bytes, error)) {
    contents = g_bytes_new_take(data, bytes);
    g_hash_table_insert(drained, g_steal_pointer(&identity), contents);
  }
  return contents ? g_bytes_ref(contents) : NULL;
}

GBytes *read_file(const char *path, GError **error) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
    fail(error, ERROR_BAD_INPUT, "%s", g_strerror(errno));
    return NULL;
  }
  if (S_ISFIFO(status.st_mode)) {
    return read_pipe(path, error);
  }
  if (!S_ISREG(status.st_mode)) {
    fail(error, ERROR_BAD_INPUT, "it is a %s", S_ISDIR(status.st_mode) ? "folder" : "device");
    return NULL;
  }
  g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
  return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

// Names the cause that is in errno.
static gboolean fail_to_write(const char *path, GError **error) {
  return fail(error, ERROR_BAD_INPUT, "cannot write %s: %s",
              strcmp(path, "-") == 0 ? "to standard output" : path, g_strerror(errno));
}

static gboolean is_device_or_pipe(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static gboolean is_open_for_writing(int descriptor) {
  const int flags = fcntl(descriptor, F_GETFL);
  errno = EBADF;
  return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

gboolean can_write(const char *path, GError **error) {
  const int descriptor = path_descriptor(path);
  if (descriptor >= 0) {
    return is_open_for_writing(descriptor) || fail_to_write(path, error);
  }
  if (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR)) {
    return fail(error, ERROR_BAD_INPUT, "cannot write '%s': it is no file name", path);
  }
  g_autofree char *resolved = path_resolved(path);
  g_autofree char *folder = g_path_get_dirname(resolved);
  return ((access(resolved, W_OK) == 0 || errno == ENOENT) &&
          (is_device_or_pipe(resolved) || access(folder, W_OK | X_OK) == 0)) ||
         fail_to_write(path, error);
}

// Closes the descriptor, which is negative if opening it failed. Leaves the cause in errno.
static gboolean write_and_close(int descriptor, const GPtrArray *pieces, gboolean to_disk) {
  FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!stream) {
    return FALSE;
  }
  gboolean written = TRUE;
  for (guint i = 0; written && i < pieces->len; i++) {
    size_t bytes = 0;
    const void *data = g_bytes_get_data(pieces->pdata[i], &bytes);
    written = !bytes || fwrite(data, 1, bytes, stream) == bytes;
  }
  written = written && fflush(stream) == 0 && (!to_disk || fsync(descriptor) == 0);
  return fclose(stream) == 0 && written;
}

// The new file takes the old one's permissions, and its place only once it is on the disk.
static gboolean replace_file(const char *path, const GPtrArray *pieces, GError **error) {
  g_autofree char *resolved = path_resolved(path);
  g_autofree char *folder = g_path_get_dirname(resolved);
  g_autofree char *temporary = g_build_filename(folder, ".ulpbench-XXXXXX", NULL);
  struct stat old;
  const gboolean exists = stat(resolved, &old) == 0;
  const int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    return fail_to_write(path, error);
  }
  if (exists) {
    fchmod(descriptor, old.st_mode & 0777);
  }
  if (write_and_close(descriptor, pieces, exists) && rename(temporary, resolved) == 0) {
    return TRUE;
  }
  fail_to_write(path, error);
  unlink(temporary);
  return FALSE;
}

gboolean write_pieces(const char *path, const GPtrArray *pieces, GError **error) {
  const int descriptor = path_descriptor(path);
  if (descriptor < 0 && !is_device_or_pipe(path)) {
    return replace_file(path, pieces, error);
  }
  fflush(stdout);
  return write_and_close(descriptor < 0 ? open(path, O_WRONLY | O_CLOEXEC) : dup(descriptor),
                         pieces, FALSE) ||
         fail_to_write(path, error);
}

gboolean write_text(const char *path, const char *text, GError **error) {
  g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_ptr_array_add(pieces, g_bytes_new_static(text, strlen(text)));
  return write_pieces(path, pieces, error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status;
  (void)kind;
  (void)place;
  remove(path);
  return 0;
}

void remove_tree(const char *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

char *shell_word(const char *word) {
  return g_regex_match_simple("^[\\w./+-]+$", word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)
             ? g_strdup(word)
             : g_shell_quote(word);
}
