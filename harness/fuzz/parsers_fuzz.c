// Feeds one of our parsers, chosen by the first byte, and uses what it accepts.
#include "harness/batches/manifest.h"
#include "harness/bench/hottest_loop.h"
#include "harness/cases/case_text.h"
#include "harness/catalog/client_function.h"
#include "harness/catalog/function_name.h"
#include "harness/claims/claims.h"
#include "harness/io/shape_list.h"
#include "harness/io/text.h"
#include "harness/project/project.h"
#include "harness/runner/library.h"
#include "harness/runner/platform.h"
#include "harness/sources/compiler.h"
#include "harness/sources/declarations.h"
#include "harness/sources/function_pattern.h"
#include "harness/targets/qemu_log.h"
#include "harness/targets/scalable_code.h"
#include "harness/tensors/npy.h"
#include "harness/tensors/tensor_archive.h"
#include "harness/tensors/typed_values.h"
#include "reports/document.h"
#include "reports/gate/policy.h"

enum { MOST_USED_ELEMENTS = 4096, PARSER_COUNT = 14 };

static void *loaded;

void *platform_map(size_t bytes, const uint64_t *shared_offset) {
  (void)shared_offset;
  g_free(loaded);
  return loaded = g_malloc(bytes);
}

// So the loader relocates, and runs nothing.
bool platform_allow_execution(void *memory, size_t bytes) {
  (void)memory;
  (void)bytes;
  return false;
}

// Takes the tensor, which may be NULL.
static void read_whole(tensor_file *tensor) {
  g_autoptr(tensor_file) file = tensor;
  if (file) {
    g_autofree double *values = g_new(double, shape_elements(&file->extents));
    tensor_file_read_window(file, (size_t[ULPB_MAX_RANK]){0}, &file->extents, 0, type_named("f64"),
                            values);
  }
}

static void try_tensors(GBytes *contents) {
  read_whole(npy_parse(contents, true, NULL));
  const tensor_format format = format_of_contents(contents);
  g_autoptr(tensor_archive) file = archive_parse(format, contents, NULL);
  if (file) {
    g_auto(GStrv) names = archive_names(file);
    for (GStrv name = names; *name; name++) {
      read_whole(archive_tensor(file, *name, true, NULL));
    }
    g_autofree char *metadata = archive_metadata(file);
    manifest_parse(metadata, &(manifest){0}, NULL);
    g_autoptr(GBytes) one = g_bytes_new("1", 1);
    archive_set(file, "y", type_named("u8"), &(shape){0}, one);
    GPtrArray *pieces = archive_pieces(file, NULL);
    g_clear_pointer(&pieces, g_ptr_array_unref);
  }
}

static GBytes *list_contents;

// "self" is the fuzzer's input, and any other list is a short one.
static GBytes *read_list(const char *path, GError **error) {
  (void)error;
  return g_str_has_suffix(path, "self") ? g_bytes_ref(list_contents) : g_bytes_new("2x3", 3);
}

static void try_shape_list(GBytes *contents) {
  list_contents = contents;
  shape_list *list = shape_list_read("self", read_list, NULL);
  g_clear_pointer(&list, shape_list_free);
}

static void try_results(GBytes *contents) {
  g_autoptr(owned_document) document = document_read(contents, NULL);
  if (document) {
    g_free(document_write(document));
  }
}

static bool is_operation(const char *name) { return operation_named(name) != NULL; }

static void try_policy(GBytes *contents) {
  g_autoptr(gate_policy) policy = policy_new();
  g_autofree char *text = text_decode(contents, NULL);
  g_free(text ? policy_read(policy, text, is_operation) : NULL);
}

static void try_project(GBytes *contents) {
  g_autofree char *text = text_decode(contents, NULL);
  struct project *project = text ? project_parse(text, "/", NULL) : NULL;
  g_clear_pointer(&project, project_free);
}

// The first line is a pattern of functions.
static void try_compiler_output(const char *text) {
  g_strfreev(make_rule_prerequisites(text));
  g_autofree char *pattern = g_strndup(text, MIN(strcspn(text, "\n"), 40));
  g_autoptr(GPtrArray) functions = declarations_parse(text, "/k.c");
  EACH_POINTER(const declaration, function, functions) {
    g_free(function_matches(pattern, function->name) ? function_variant(pattern, function->name)
                                                     : NULL);
  }
}

static void try_case(const char *text) {
  g_auto(parsed_case) parsed = {0};
  g_autofree char *defect = case_parse(text, &parsed);
  const shape *extents = &parsed.problem.extents;
  if (!defect && shape_elements(extents) <= MOST_USED_ELEMENTS &&
      shape_extent(extents, parsed.problem.axis) <= MOST_USED_ELEMENTS) {
    g_autoptr(dataset) data = problem_inputs(&parsed.problem);
    dataset_estimate(data);
    g_free(problem_text(&parsed.problem));
  }
}

// What is printed of a claim must read back as that claim.
static void try_claims(const char *text) {
  g_auto(GStrv) words = g_strsplit(text, "\n", -1);
  const ulpb_claim none = {.max_ulp = ULPB_NO_BOUND};
  ulpb_claim claim = none;
  ulpb_claim again = none;
  if (claim_amend(words, CALLED_BY_TABLE, &claim, NULL)) {
    g_auto(GStrv) printed = claim_words(&none, &claim);
    const bool reads = claim_amend(printed, CALLED_BY_TABLE, &again, NULL);
    g_auto(GStrv) difference = claim_words(&claim, &again);
    g_assert_true(reads && !*difference);
  }
}

// The first line is the operation, and the rest is what a Python client sends.
static void try_greeting(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_auto(GStrv) lines = g_strsplit(valid, "\n", 2);
  const operation *op = count_of(lines) == 2 ? operation_named(lines[0]) : NULL;
  const selection wanted = {.ops = (char *[]){lines[0], NULL}};
  g_autoptr(GArray) functions = op ? client_functions(lines[1], &wanted, NULL) : NULL;
  for (guint i = 0; functions && i < functions->len; i++) {
    const call_terms *terms = &g_array_index(functions, client_function, i).terms;
    call_terms_refuse_params(terms, op, &terms->usual);
    call_terms_usual_params(terms, op);
  }
}

static void try_qemu_log(const char *text, size_t bytes, const char *architecture_name) {
  g_autoptr(qemu_log) log = qemu_log_new(architecture_named(architecture_name));
  qemu_log_watch(log, 0x10);
  qemu_log_read(log, text, bytes);
  g_autoptr(call_profile) profile = qemu_log_take_profile(log, NULL);
  if (profile) {
    g_autoptr(GPtrArray) loop = hottest_loop(profile);
    g_assert_cmpuint(loop->len, <=, profile->count);
  }
}

// Whatever its own machine, which the search does not ask.
static void try_scalable_code(GBytes *image, const char *machine) {
  g_autoptr(scalable_code) code = scalable_code_open(architecture_named(machine), image);
  scalable_code_is_reached(code, "ulpbench_backend");
}

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size) {
    return 0;
  }
  g_autoptr(GBytes) contents = g_bytes_new(data + 1, size - 1);
  g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
  switch (data[0] % PARSER_COUNT) {
  case 0:
    try_tensors(contents);
    break;
  case 1:
    shape_parse(text, &(shape){0});
    break;
  case 2:
    try_shape_list(contents);
    break;
  case 3:
    try_case(text);
    break;
  case 5:
    read_whole(typed_values_parse(text, NULL));
    break;
  case 6:
    try_results(contents);
    break;
  case 7:
    try_policy(contents);
    break;
  case 8:
    function_name_parse(text);
    break;
  case 9:
    try_project(contents);
    break;
  case 10:
    try_compiler_output(text);
    break;
  case 11:
    try_claims(text);
    break;
  case 12:
    try_qemu_log((const char *)data + 1, size - 1, "aarch64");
    try_qemu_log((const char *)data + 1, size - 1, "riscv64");
    try_qemu_log((const char *)data + 1, size - 1, "hexagon");
    break;
  case 13:
    try_greeting(text);
    break;
  default:
    try_scalable_code(contents, "riscv64");
    library_from_image(data + 1, size - 1);
  }
  return 0;
}
