#include "harness/io/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/errors.h"

char *own_file(const char *folder, const char *name) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  if (!program) {
    die("cannot find the backends without /proc");
  }
  g_autofree char *home = g_path_get_dirname(program);
  return g_build_filename(home, folder, name, NULL);
}

static gboolean is_stream(const char *path) {
  struct stat status;
  return strcmp(path, "-") == 0 || g_str_has_prefix(path, "/dev/std") ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

void check_writable(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR)) {
    die("cannot write '%s': it is no file name", path);
  }
  const gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);
  if (!is_stream(path) &&
      (access(folder, W_OK | X_OK) != 0 || (exists && access(path, W_OK) != 0))) {
    die("cannot write %s: %s", path, g_strerror(errno));
  }
}

void write_file(const char *path, const void *data, size_t bytes) {
  if (is_stream(path)) {
    const gboolean is_stdout = strcmp(path, "-") == 0;
    FILE *stream = is_stdout ? stdout : fopen(path, "ab");
    if (!stream || fwrite(data, 1, bytes, stream) != bytes || fflush(stream) != 0) {
      die("cannot write %s: %s", path, g_strerror(errno));
    }
    if (!is_stdout) {
      fclose(stream);
    }
    return;
  }
  g_autofree char *behind_links = realpath(path, NULL);
  g_autoptr(GError) error = NULL;
  if (!g_file_set_contents(behind_links ? behind_links : path, data, (gssize)bytes, &error)) {
    die("cannot write %s: %s", path, error->message);
  }
}

GBytes *read_file(const char *path, GError **error) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
    fail(error, ERROR_BAD_INPUT, "%s", g_strerror(errno));
    return NULL;
  }
  if (S_ISFIFO(status.st_mode)) {
    char *contents = NULL;
    size_t bytes = 0;
    return g_file_get_contents(path, &contents, &bytes, error) ? g_bytes_new_take(contents, bytes)
                                                               : NULL;
  }
  if (!S_ISREG(status.st_mode)) {
    fail(error, ERROR_BAD_INPUT, "it is a %s", S_ISDIR(status.st_mode) ? "folder" : "device");
    return NULL;
  }
  g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
  return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

static gboolean ends_another(GStrv paths, size_t index, const char *ending) {
  for (size_t other = 0; paths[other]; other++) {
    if (other != index &&
        (g_str_has_suffix(paths[other], ending) || strcmp(paths[other], ending + 1) == 0)) {
      return TRUE;
    }
  }
  return FALSE;
}

char *distinct_ending(GStrv paths, size_t index) {
  const char *path = paths[index];
  const char *slash = strrchr(path, '/');
  while (slash && ends_another(paths, index, slash)) {
    slash = g_strrstr_len(path, slash - path, "/");
  }
  return g_strdup(slash ? slash + 1 : path);
}

char *shell_word(const char *word) {
  return g_regex_match_simple("^[\\w./+-]+$", word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)
             ? g_strdup(word)
             : g_shell_quote(word);
}
