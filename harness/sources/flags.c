#include "harness/sources/flags.h"

#include <glob.h>

#include "harness/errors.h"

GPtrArray *words_new(void) { return g_ptr_array_new_null_terminated(1, g_free, TRUE); }

void add_words(GPtrArray *words, ...) {
  va_list arguments;
  va_start(arguments, words);
  for (const char *word = NULL; (word = va_arg(arguments, const char *));) {
    g_ptr_array_add(words, g_strdup(word));
  }
  va_end(arguments);
}

void add_all_words(GPtrArray *words, const GPtrArray *more) {
  for (guint i = 0; i < more->len; i++) {
    add_words(words, more->pdata[i], NULL);
  }
}

void add_spaced_words(GPtrArray *words, const char *text) {
  g_auto(GStrv) each = g_strsplit(text ? text : "", " ", -1);
  for (GStrv word = each; *word; word++) {
    add_words(words, *word, NULL);
  }
}

bool has_word(const GPtrArray *words, const char *word) {
  return g_ptr_array_find_with_equal_func((GPtrArray *)words, word, g_str_equal, NULL);
}

void add_word_once(GPtrArray *words, const char *word) {
  add_words(words, has_word(words, word) ? NULL : word, NULL);
}

static bool matches(const char *expression, const char *word) {
  return g_regex_match_simple(expression, word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

language language_of(const char *path) {
  static const char *const SUFFIXES[] = {
      [LANGUAGE_C] = "\\.c$",
      [LANGUAGE_CXX] = "\\.(C|cc|cp|cpp|CPP|cxx|c\\+\\+|H|hh|hpp|hxx|h\\+\\+|ipp|tcc)$",
      [LANGUAGE_HEADER] = "\\.(h|inc|inl)$",
      [LANGUAGE_ASSEMBLY] = "\\.(s|S|sx)$",
  };
  for (language each = LANGUAGE_C; each <= LANGUAGE_ASSEMBLY; each++) {
    if (matches(SUFFIXES[each], path)) {
      return each;
    }
  }
  return LANGUAGE_NONE;
}

// The folders that exist are no part of the pattern, whatever their names hold.
static char *with_folders_escaped(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  while (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
    *strrchr(folder, '/') = '\0';
    if (!*folder) {
      break;
    }
  }
  GString *pattern = g_string_new(NULL);
  for (const char *at = folder; *at; at++) {
    g_string_append_printf(pattern, "%s%c", strchr("*?[{\\", *at) ? "\\" : "", *at);
  }
  return g_string_free(g_string_append(pattern, path + strlen(folder)), FALSE);
}

bool add_matching_files(GPtrArray *paths, const char *path) {
  if (g_file_test(path, G_FILE_TEST_EXISTS)) {
    add_words(paths, path, NULL);
    return true;
  }
  g_autofree char *pattern = with_folders_escaped(path);
  glob_t found = {0};
  const bool any = glob(pattern, GLOB_BRACE, NULL, &found) == 0;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    add_word_once(paths, found.gl_pathv[i]);
  }
  globfree(&found);
  return any;
}

static gboolean add_input(user_flags *flags, const char *folder, const char *word, GError **error) {
  g_autofree char *path = g_canonicalize_filename(word, folder);
  const language kind = language_of(word);
  if (!kind) {
    add_words(flags->binaries, path, NULL);
    add_words(flags->linking, path, NULL);
    flags->has_libraries = true;
    return TRUE;
  }
  const bool is_header = matches("\\.(h|H|hh|hpp|hxx|h\\+\\+)$", word);
  return add_matching_files(is_header ? flags->headers : flags->sources, path) ||
         fail(error, ERROR_BAD_INPUT, "--cflags: %s: No such file or directory", word);
}

static bool takes_next_word(const char *option) {
  return matches("^(-[DFILUlouxz]|-i(nclude|macros|system|quote|dirafter|sysroot)|-M[FQT]|"
                 "-X(linker|clang|assembler|preprocessor)|-mllvm|-target|--sysroot|--param)$",
                 option);
}

// What follows `name` in this option or in the next word; NULL if it is another option.
static const char *value_of(const char *name, const char *option, const char *next) {
  return g_str_has_prefix(option, name) ? (next ? next : option + strlen(name)) : NULL;
}

static void add_option(user_flags *flags, const char *option, const char *next) {
  static const char *const SEARCHING[] = {"-I", "-iquote", "-isystem", "-idirafter"};
  const char *forced = value_of("-x", option, next);
  const char *library = value_of("-l", option, next);
  if (forced) {
    flags->forced = strstr(forced, "++") ? LANGUAGE_CXX : (*forced == 'c' ? LANGUAGE_C : 0);
  } else if (g_str_has_prefix(option, "-std=")) {
    *(strstr(option, "++") ? &flags->cxx_standard : &flags->c_standard) = g_intern_string(option);
  } else if (next && strcmp(option, "-include") == 0) {
    add_words(flags->headers, next, NULL);
  } else if (matches("^-(l|L|Wl,|Xlinker$|z$)", option)) {
    g_ptr_array_add(flags->linking,
                    g_strconcat(option, next && strchr("lL", option[1]) ? next : NULL, NULL));
    add_words(flags->linking, strchr("lL", option[1]) ? NULL : next, NULL);
    flags->has_libraries |= library && strcmp(library, "m") != 0;
  } else if (!matches("^-(c|o.*|M.*|shared)$", option)) { // the steps and their files are ours
    add_words(flags->options, option, next, NULL);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(SEARCHING); i++) {
    add_words(flags->searched, value_of(SEARCHING[i], option, next), NULL);
  }
}

static gboolean split_words(GStrv cflags, GPtrArray *words, GError **error) {
  for (GStrv text = cflags; text && *text; text++) {
    g_auto(GStrv) each = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(*text, NULL, &each, &cause) &&
        cause->code != G_SHELL_ERROR_EMPTY_STRING) {
      return fail(error, ERROR_BAD_INPUT, "--cflags: %s", cause->message);
    }
    for (GStrv word = each; word && *word; word++) {
      add_words(words, **word ? *word : NULL, NULL);
    }
  }
  return TRUE;
}

gboolean user_flags_parse(GStrv cflags, const char *folder, user_flags *flags, GError **error) {
  *flags = (user_flags){.options = words_new(),
                        .headers = words_new(),
                        .sources = words_new(),
                        .binaries = words_new(),
                        .linking = words_new(),
                        .searched = words_new()};
  g_autoptr(GPtrArray) words = words_new();
  if (!split_words(cflags, words, error)) {
    return FALSE;
  }
  for (guint i = 0; i < words->len; i++) {
    const char *word = words->pdata[i];
    if (takes_next_word(word) && i + 1 == words->len) {
      return fail(error, ERROR_BAD_INPUT, "--cflags: %s needs a value", word);
    }
    if (*word == '-' || *word == '@') {
      add_option(flags, word, takes_next_word(word) ? words->pdata[++i] : NULL);
    } else if (!add_input(flags, folder, word, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

void user_flags_clear(user_flags *flags) {
  GPtrArray **lists[] = {&flags->options,  &flags->headers, &flags->sources,
                         &flags->binaries, &flags->linking, &flags->searched};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_clear_pointer(lists[i], g_ptr_array_unref);
  }
}
