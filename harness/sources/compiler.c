#include "harness/sources/compiler.h"

#include <stdio.h>

#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/interrupt.h"
#include "harness/io/paths.h"
#include "reports/lists.h"

static void step_free(step *each) {
  g_ptr_array_unref(each->words);
  g_free(each->product);
  g_free(each->read_list);
  g_free(each->output);
  g_free(each->messages);
  g_free(each);
}

static char *path_from(const compiler *cc, const char *path) {
  return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(cc->folder, path, NULL);
}

static void depend_on(compiler *cc, const char *path) {
  if (!g_str_has_prefix(path, cc->space.path)) {
    g_hash_table_add(cc->dependencies, path_from(cc, path));
  }
}

gboolean compiler_open(compiler *cc, GError **error) {
  cc->dependencies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  cc->steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
  g_autofree char *program = g_find_program_in_path(COMPILER);
  if (!program) {
    return fail(error, ERROR_UNAVAILABLE,
                COMPILER " is missing; install Debian's clang-19 and lld-19");
  }
  sigaction(SIGINT, NULL, &cc->earlier[0]);
  sigaction(SIGTERM, NULL, &cc->earlier[1]);
  cc->is_watching = cc->earlier[1].sa_handler == SIG_DFL && !interrupted();
  if (cc->is_watching) {
    interrupt_watch();
  }
  if (!workspace_open(&cc->space, error)) {
    return FALSE;
  }
  g_autofree char *own = g_file_read_link(OWN_PROGRAM, NULL);
  depend_on(cc, own);
  // The first may be a wrapper around a later one.
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin", ":", -1);
  for (GStrv folder = folders; *folder; folder++) {
    g_hash_table_add(cc->dependencies, g_build_filename(*folder, COMPILER, NULL));
  }
  for (guint i = 0; i < cc->flags->options->len; i++) {
    const char *option = cc->flags->options->pdata[i];
    if (*option == '@') {
      depend_on(cc, option + 1);
    }
  }
  return TRUE;
}

void compiler_close(compiler *cc) {
  workspace_close(&cc->space);
  if (cc->is_watching) {
    sigaction(SIGINT, &cc->earlier[0], NULL);
    sigaction(SIGTERM, &cc->earlier[1], NULL);
    interrupt_pass_on();
  }
  g_clear_pointer(&cc->dependencies, g_hash_table_unref);
  g_clear_pointer(&cc->steps, g_ptr_array_unref);
}

step *compiler_add_step(compiler *cc, const char *suffix) {
  const architecture *arch = instruction_set_architecture(cc->isa);
  step *added = g_new(step, 1);
  *added = (step){.words = words_new(),
                  .product = g_strdup_printf("%s/%u%s", cc->space.path, cc->steps->len, suffix),
                  .read_list = g_strdup_printf("%s/%u.d", cc->space.path, cc->steps->len)};
  g_ptr_array_add(cc->steps, added);
  add_words(added->words, COMPILER, "-target", arch->triple, "-o", added->product, NULL);
  // With aligned functions, an edit to one moves no other's loops, which the gate would see.
  add_spaced_words(added->words,
                   "-O2 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections "
                   "-falign-functions=64 -ferror-limit=5 -Qunused-arguments");
  add_spaced_words(added->words, arch->cflags);
  return added;
}

static void add_runtime_flags(const compiler *cc, GPtrArray *words) {
  g_autofree char *include = own_file("include", NULL);
  g_autofree char *standard = own_file("runtime", "include");
  add_words(words, "-idirafter", include, NULL);
  if (cc->is_freestanding) {
    add_spaced_words(words, "-fno-math-errno -fno-stack-protector -U_FORTIFY_SOURCE "
                            "-fno-threadsafe-statics -femulated-tls");
  }
  if (!instruction_set_architecture(cc->isa)->c_packages) {
    add_words(words, "-nostdlibinc", "-idirafter", standard, NULL);
  }
}

// -MD lists neither what the assembler reads, even for a C file's __asm__, nor a header that
// __has_include did not find. Adds each place where those may be.
static void add_unlisted(const compiler *cc, const char *source, GPtrArray *paths) {
  g_autofree char *text = NULL;
  g_file_get_contents(source, &text, NULL, NULL);
  g_auto(GStrv) parts = g_regex_split_simple(
      "(?:\\.(?:include|incbin)\\s+\\\\?|__has_include\\s*\\(\\s*)[\"<]([^\">\\n]+?)\\\\?[\">]",
      text ? text : "", G_REGEX_RAW, 0);
  g_autofree char *beside = g_path_get_dirname(source);
  g_autoptr(GPtrArray) folders = words_new();
  add_words(folders, "", beside, NULL);
  add_all_words(folders, cc->flags->searched);
  for (guint i = 1, count = g_strv_length(parts); i < count; i += 2) {
    EACH_POINTER(const char, folder, folders) {
      g_autofree char *near = g_build_filename(folder, parts[i], NULL);
      g_autofree char *path = path_from(cc, near);
      add_word_once(paths, path);
    }
  }
}

static void depend_on_unlisted(compiler *cc, const char *source) {
  g_autoptr(GPtrArray) paths = words_new();
  g_autoptr(GHashTable) scanned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  add_words(paths, source, NULL);
  for (guint i = 0; i < paths->len; i++) {
    depend_on(cc, paths->pdata[i]);
    char *identity = path_identity(paths->pdata[i]);
    if (identity && g_hash_table_add(scanned, identity)) {
      add_unlisted(cc, paths->pdata[i], paths);
    }
  }
}

step *compiler_add_object(compiler *cc, const char *source, language kind) {
  const user_flags *flags = cc->flags;
  step *added = compiler_add_step(cc, ".o");
  GPtrArray *words = added->words;
  add_spaced_words(words, cc->isa->flags);
  add_runtime_flags(cc, words);
  // __FILE__ is then the same wherever the project lies, and so is the build's digest.
  g_ptr_array_add(words, g_strconcat("-fmacro-prefix-map=", cc->folder, "=.", NULL));
  add_all_words(words, flags->options);
  if (kind == LANGUAGE_ASSEMBLY) {
    depend_on_unlisted(cc, source);
  } else {
    const bool is_cxx = kind == LANGUAGE_CXX;
    cc->has_cxx |= is_cxx;
    add_words(words, is_cxx ? "-xc++" : "-xc", is_cxx ? flags->cxx_standard : flags->c_standard,
              NULL);
    for (guint i = 0; i < flags->headers->len; i++) {
      add_words(words, "-include", flags->headers->pdata[i], NULL);
    }
  }
  add_words(words, "-fno-lto", "-MD", "-MF", added->read_list, "-c", source, NULL);
  depend_on(cc, source);
  return added;
}

const char *compiler_write(compiler *cc, const char *like, const char *text, GError **error) {
  g_autofree char *name = g_path_get_basename(like);
  g_autofree char *path =
      g_strdup_printf("%s/%u-%.200s", cc->space.path, cc->steps->len,
                      g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.", '_'));
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error)
             ? g_intern_string(path)
             : NULL;
}

GStrv make_rule_prerequisites(const char *rule) {
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_autoptr(GString) word = g_string_new(NULL);
  bool is_past_target = false;
  for (const char *at = rule; at == rule || at[-1]; at++) {
    const bool is_escape =
        (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$');
    const bool is_continued = *at == '\\' && at[1] == '\n';
    at += is_escape || is_continued;
    if (is_escape || (*at && *at != ' ' && *at != '\n')) {
      g_string_append_c(word, *at);
      continue;
    }
    if (is_past_target && word->len) {
      g_strv_builder_add(paths, word->str);
    }
    is_past_target |= g_str_has_suffix(word->str, ":");
    g_string_truncate(word, 0);
    if (*at == '\n' && !is_continued) {
      break;
    }
  }
  return g_strv_builder_end(paths);
}

// A header that appears in a folder that is searched earlier would be read in place of this one.
static void depend_on_shadowing(compiler *cc, const GPtrArray *folders, const char *path) {
  const char *system = g_str_has_prefix(path, "/usr/") ? g_strrstr(path, "/include/") : NULL;
  for (guint home = 0; home < folders->len; home++) {
    const char *prefix = folders->pdata[home];
    const char *name = g_str_has_prefix(path, prefix) ? path + strlen(prefix) : NULL;
    name = name || home || !system ? name : system + strlen("/include/");
    for (guint other = 0; name && other < folders->len; other++) {
      g_hash_table_add(cc->dependencies, g_build_filename(folders->pdata[other], name, NULL));
    }
  }
}

static void note_what_was_read(compiler *cc, const step *done) {
  g_autofree char *rule = NULL;
  g_file_get_contents(done->read_list, &rule, NULL, NULL);
  g_auto(GStrv) read = make_rule_prerequisites(rule ? rule : "");
  g_autoptr(GPtrArray) paths = words_new();
  g_autoptr(GPtrArray) folders = words_new();
  for (guint i = 0; i < cc->flags->searched->len; i++) {
    g_autofree char *folder = g_canonicalize_filename(cc->flags->searched->pdata[i], cc->folder);
    add_word_once(folders, folder);
  }
  for (GStrv each = read; *each; each++) {
    if (g_str_has_prefix(*each, cc->space.path)) {
      continue;
    }
    g_autofree char *path = path_from(cc, *each);
    depend_on(cc, path);
    // A name that Make's syntax could not carry, or a file that is gone.
    cc->has_lost_track |= !g_file_test(path, G_FILE_TEST_EXISTS);
    g_ptr_array_add(paths, g_canonicalize_filename(path, NULL));
    if (!g_str_has_prefix(path, "/usr/") && !g_str_has_prefix(path, "/lib")) {
      g_autofree char *folder = g_path_get_dirname(paths->pdata[paths->len - 1]);
      add_word_once(folders, folder);
      if (language_of(path)) {
        depend_on_unlisted(cc, path);
      }
    }
  }
  for (guint i = 0; i < paths->len; i++) {
    depend_on_shadowing(cc, folders, paths->pdata[i]);
  }
}

static void run_step(void *pointer, void *folder) {
  step *each = pointer;
  g_autoptr(GError) cause = NULL;
  int status = 0;
  // A ccache that stands in for the compiler would keep the object, and lose the syntax tree.
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CCACHE_DISABLE", "1", TRUE);
  each->succeeded =
      !interrupted() &&
      g_spawn_sync(folder, (char **)each->words->pdata, environment, G_SPAWN_SEARCH_PATH, NULL,
                   NULL, &each->output, &each->messages, &status, &cause) &&
      g_spawn_check_wait_status(status, &cause);
  if (!each->messages || (!*each->messages && cause)) {
    g_free(each->messages);
    each->messages = g_strdup_printf(COMPILER ": %s\n", cause ? cause->message : "not run");
  }
}

void compiler_run(compiler *cc) {
  GThreadPool *pool =
      g_thread_pool_new(run_step, (void *)cc->folder, (int)g_get_num_processors(), FALSE, NULL);
  EACH_POINTER(step, each, cc->steps) {
    if (!each->has_run) {
      g_thread_pool_push(pool, each, NULL);
    }
  }
  g_thread_pool_free(pool, FALSE, TRUE);
  EACH_POINTER(step, each, cc->steps) {
    if (!each->has_run && each->succeeded) {
      note_what_was_read(cc, each);
    }
    each->has_run = true;
  }
}

static bool can_build(compiler *cc, const char *kind, const char *text) {
  const char *source = compiler_write(cc, "trial", text, NULL);
  step *trial = compiler_add_step(cc, ".so");
  add_words(trial->words, "-fuse-ld=lld", "-shared", kind, source, NULL);
  compiler_run(cc);
  return trial->succeeded;
}

static const char *missing_packages(compiler *cc, const char *messages) {
  const architecture *arch = instruction_set_architecture(cc->isa);
  const bool is_host = architecture_is_host(arch);
  if (strstr(messages, "invalid linker name")) {
    return "lld-19";
  }
  if (!arch->c_packages || !g_regex_match_simple("file not found|cannot open|unable to find",
                                                 messages, G_REGEX_RAW, 0)) {
    return NULL;
  }
  if (!can_build(cc, "-xc", "#include <math.h>\n")) {
    return is_host ? "gcc libc6-dev" : arch->c_packages;
  }
  if (cc->has_cxx && !can_build(cc, "-xc++", "#include <cmath>\n")) {
    return is_host ? "g++" : arch->cxx_packages;
  }
  return NULL;
}

// Without what only says where our own files were.
static void show_messages(const compiler *cc, const char *messages) {
  g_autoptr(GString) text = g_string_new(messages);
  g_autofree char *folder = g_strconcat(cc->space.path, "/", NULL);
  g_string_replace(text, folder, "", 0);
  g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
  for (GStrv line = lines; *line; line++) {
    if (**line && !g_str_has_prefix(*line, "In file included from <")) {
      fprintf(stderr, "%s\n", *line);
    }
  }
}

gboolean compiler_check(compiler *cc, const step *done, GError **error) {
  if (done->succeeded) {
    return TRUE;
  }
  if (interrupted()) {
    return fail(error, ERROR_UNAVAILABLE, "interrupted");
  }
  show_messages(cc, done->messages);
  const char *packages = missing_packages(cc, done->messages);
  if (packages) {
    return fail(error, ERROR_UNAVAILABLE, "it does not build for %s; install Debian's %s",
                cc->isa->name, packages);
  }
  const char *advice = "";
  if (strstr(done->messages, "error: undefined")) {
    advice = cc->is_freestanding
                 ? "; its target has only a small part of the C library, so --cflags must name "
                   "a source for each missing symbol"
                 : "; --cflags takes further sources and libraries";
  }
  return fail(error, ERROR_BAD_INPUT, "it does not build for %s%s", cc->isa->name, advice);
}

gboolean compiler_finish(compiler *cc, GError **error) {
  compiler_run(cc);
  EACH_POINTER(const step, each, cc->steps) {
    if (!each->may_fail && !compiler_check(cc, each, error)) {
      return FALSE;
    }
  }
  return TRUE;
}
