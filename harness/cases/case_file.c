#include "harness/cases/case_file.h"

#include "harness/io/files.h"
#include "harness/io/text.h"
#include "reports/lists.h"

enum { MOST_SHOWN_BYTES = 2000, NAME_DIGITS = 16 };

// Returns the file's path, or NULL. Equal cases share a file.
static char *save_case(const char *text) {
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  g_autofree char *relative = g_build_filename(g_get_user_cache_dir(), "ulpbench", NULL);
  g_autofree char *folder = g_canonicalize_filename(relative, NULL);
  g_autofree char *path = g_strdup_printf("%s/%.*s.case", folder, NAME_DIGITS, digest);
  const bool is_saved = g_mkdir_with_parents(folder, 0700) == 0 && write_text(path, text, NULL);
  return is_saved ? g_steal_pointer(&path) : NULL;
}

const char *short_replay_command(const char *command) {
  const char *start = strstr(command, " replay op=");
  if (!start) {
    return command;
  }
  start += strlen(" replay ");
  g_autofree char *text = g_strndup(start, strcspn(start, " "));
  g_autofree char *path = strlen(text) > MOST_SHOWN_BYTES ? save_case(text) : NULL;
  g_autofree char *word = path ? shell_word(path) : NULL;
  return word ? intern_format("%.*s@%s%s", (int)(start - command), command, word,
                              start + strlen(text))
              : command;
}

char *case_of_argument(const char *argument, GError **error) {
  if (*argument != '@') {
    return g_strdup(argument);
  }
  g_autoptr(GBytes) contents = read_file(argument + 1, error);
  char *text = contents ? text_decode(contents, error) : NULL;
  if (!text) {
    g_prefix_error(error, "%s: ", argument + 1);
  }
  return text ? g_strstrip(text) : NULL;
}
