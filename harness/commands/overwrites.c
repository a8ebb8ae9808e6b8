#include "harness/commands/overwrites.h"

#include <elf.h>
#include <unistd.h>

#include "harness/cases/case_file.h"
#include "harness/cases/case_text.h"
#include "harness/commands/commands.h"
#include "harness/errors.h"
#include "harness/io/files.h"
#include "harness/io/paths.h"
#include "harness/io/shape_list.h"
#include "harness/project/project.h"
#include "harness/tensors/tensor_path.h"

// Names of files by their path_identity.
typedef GHashTable file_set;

static void add_file(file_set *files, const char *path, const char *name) {
  char *identity = path_identity(path);
  if (identity) {
    g_hash_table_insert(files, identity, g_strdup(name));
  }
}

static const char *find_file(file_set *files, const char *path) {
  g_autofree char *identity = path_identity(path);
  return identity ? g_hash_table_lookup(files, identity) : NULL;
}

// Each is FILE, FILE:TENSOR or LIBRARY:FUNCTION.
static void add_inputs(file_set *inputs, GStrv arguments) {
  for (; arguments && *arguments; arguments++) {
    g_auto(tensor_path) path = tensor_path_to_read(*arguments);
    add_file(inputs, path.file, *arguments);
    add_file(inputs, *arguments, *arguments);
  }
}

static void add_shape_lists(file_set *inputs, GStrv paths) {
  for (; paths && *paths; paths++) {
    g_autoptr(shape_list) list = shape_list_read(*paths, read_file, NULL);
    add_file(inputs, *paths, *paths);
    for (guint i = 0; list && i < list->paths->len; i++) {
      add_file(inputs, list->paths->pdata[i], list->paths->pdata[i]);
    }
  }
}

static void add_case(file_set *inputs, const char *argument) {
  if (*argument == '@') {
    add_file(inputs, argument + 1, argument);
  }
  g_autofree char *text = case_of_argument(argument, NULL);
  g_auto(parsed_case) parsed = {0};
  g_free(case_parse(text ? text : "", &parsed));
  add_inputs(inputs, parsed.inputs);
  add_inputs(inputs, parsed.backends);
}

// The launcher's program, and any file among its words, such as a script or an ssh key.
static void add_launcher(file_set *inputs, const char *launcher) {
  g_auto(GStrv) words = NULL;
  g_shell_parse_argv(launcher, NULL, &words, NULL);
  for (GStrv word = words; word && *word; word++) {
    g_autofree char *program = word == words ? g_find_program_in_path(*word) : NULL;
    if (program || g_file_test(*word, G_FILE_TEST_IS_REGULAR)) {
      add_file(inputs, program ? program : *word, *word);
    }
  }
}

// FILE, or what comes before any colon, since a function's name may have some.
static void add_named_file(file_set *inputs, const char *folder, const char *named) {
  for (size_t length = 1; named && length <= strlen(named); length++) {
    g_autofree char *file =
        !named[length] || named[length] == ':' ? g_strndup(named, length) : NULL;
    g_autofree char *path = file ? g_canonicalize_filename(file, folder) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
      add_file(inputs, path, file);
    }
  }
}

static void add_request(file_set *inputs, const backend_request *request) {
  add_named_file(inputs, request->folder, request->backend);
  add_named_file(inputs, request->folder, request->reference);
  for (GStrv flags = request->cflags; flags && *flags; flags++) {
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(*flags, NULL, &words, NULL);
    for (GStrv word = words; word && *word; word++) {
      add_named_file(inputs, request->folder, *word + (**word == '@'));
    }
  }
}

// With all that a project lists, whichever of its kernels are selected.
static void add_backends(file_set *inputs, GStrv backends) {
  for (; backends && *backends; backends++) {
    if (strpbrk(*backends, "./")) { // else it is a name, such as avx2
      add_inputs(inputs, (char *[]){*backends, NULL});
      add_named_file(inputs, NULL, *backends);
    }
    const char *path = project_path(*backends);
    const struct project *project = path ? project_open(path, NULL) : NULL;
    for (guint i = 0; project && i < project->kernels->len; i++) {
      add_request(inputs, &g_array_index(project->kernels, backend_request, i));
    }
  }
}

// An input that is missing or damaged is passed over here, and reported by the command.
static void add_all_inputs(file_set *inputs, const command *which, const struct options *options) {
  add_inputs(inputs, options->inputs);
  add_shape_lists(inputs, options->shape_lists);
  add_backends(inputs, options->backends);
  add_request(inputs,
              &(backend_request){.reference = options->reference, .cflags = options->cflags});
  if (which == &JUDGE_COMMAND) {
    add_inputs(inputs, options->outputs);
  }
  if (which == &REPLAY_COMMAND && options->operands) {
    add_case(inputs, options->operands[0]);
  } else {
    add_inputs(inputs, options->operands);
  }
  if (which->takes & TAKES_GATE) {
    const char *policy = options->policy ? options->policy : DEFAULT_POLICY;
    add_file(inputs, policy, policy);
    add_backends(inputs, options->operands);
  }
  if (options->launcher) {
    add_launcher(inputs, options->launcher);
  }
}

// No output is an ELF file, so refusing to replace any protects all that may be loaded: a folder's
// backends, our own, and the libraries that only the dynamic loader can find.
static bool is_program_or_library(const char *path) {
  g_autoptr(GBytes) contents =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_file(path, NULL) : NULL;
  return contents && g_bytes_get_size(contents) >= SELFMAG &&
         memcmp(g_bytes_get_data(contents, NULL), ELFMAG, SELFMAG) == 0;
}

typedef struct {
  file_set *inputs;
  file_set *outputs;
  file_set *streams; // where standard output and error lead
} checker;

static void check_is_no_input(const checker *files, const char *path, const char *name) {
  const char *input = find_file(files->inputs, path);
  if (input) {
    die("%s would overwrite the input %s", name, input);
  }
  if (is_program_or_library(path)) {
    die("%s would overwrite a program or a library", name);
  }
}

static void check_output(const checker *files, const char *option, const char *argument,
                         const char *file) {
  g_autofree char *name = g_strdup_printf("--%s %s", option, argument);
  const int descriptor = path_descriptor(file);
  g_autofree char *path =
      descriptor < 0 ? g_strdup(file) : g_strdup_printf("/proc/self/fd/%d", descriptor);
  g_auto(tensor_path) as_input = tensor_path_to_read(path);
  check_is_no_input(files, as_input.file, name);
  check_is_no_input(files, path, name);
  GError *error = NULL;
  can_write(file, &error);
  die_on(error);
  const char *other = find_file(files->outputs, path);
  if (!other && descriptor < 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
    other = find_file(files->streams, path); // the file would be replaced under the stream
  }
  if (other) {
    die("%s and %s would write the same file", other, name);
  }
  add_file(files->outputs, path, name);
}

// Tensors may share an archive if their names differ, which their writer checks once it
// knows the outputs' own names.
static void check_tensor_outputs(const checker *files, GStrv arguments) {
  g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) unnamed = g_hash_table_new_similar(shared);
  for (; arguments && *arguments; arguments++) {
    g_auto(tensor_path) path = tensor_path_to_write(*arguments);
    const bool is_first = g_hash_table_add(shared, path_resolved(path.file));
    const bool is_repeated = !path.tensor && !g_hash_table_add(unnamed, path_resolved(path.file));
    if (is_first || is_repeated || !names_archive(path.file)) {
      check_output(files, "output", *arguments, path.file);
    }
  }
}

static void check_streams(const checker *files) {
  if (find_file(files->inputs, "/dev/stderr") || is_program_or_library("/dev/stderr")) {
    _exit(STATUS_MISUSE); // silently, since a message would go into that file
  }
  check_is_no_input(files, "/dev/stdout", "standard output");
  add_file(files->streams, "/dev/stderr", "standard error");
  add_file(files->streams, "/dev/stdout", "standard output");
}

void check_outputs(const command *which, const struct options *options) {
  g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) outputs = g_hash_table_new_similar(inputs);
  g_autoptr(GHashTable) streams = g_hash_table_new_similar(inputs);
  const checker files = {.inputs = inputs, .outputs = outputs, .streams = streams};
  add_all_inputs(inputs, which, options);
  check_streams(&files);
  if (options->json) {
    check_output(&files, "json", options->json, options->json);
  }
  if (options->benchmark_json) {
    check_output(&files, "benchmark-json", options->benchmark_json, options->benchmark_json);
  }
  if (which == &RUN_COMMAND) {
    check_tensor_outputs(&files, options->outputs);
  } else if (which != &JUDGE_COMMAND) {
    for (GStrv path = options->outputs; path && *path; path++) {
      check_output(&files, "output", *path, *path);
    }
  }
}
