#include "harness/attempts/description.h"
#include "harness/attempts/ledger.h"
#include "harness/cases/case_file.h"
#include "harness/cases/case_text.h"
#include "harness/catalog/catalog.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/settings.h"
#include "harness/errors.h"
#include "harness/references/load.h"
#include "harness/tensors/tensor_reader.h"

// The case's window must lie within each file.
static void attach_files(parsed_case *parsed) {
  struct problem *problem = &parsed->problem;
  g_autoptr(dataset) sizes = problem_empty_dataset(problem);
  for (guint i = 0; i < MIN(parsed->files->len, sizes->input_count); i++) {
    const tensor_file *file = problem->files[i] = parsed->files->pdata[i];
    const shape has = shape_at_rank(&file->extents, problem->extents.rank);
    bool fits = has.rank == problem->extents.rank;
    for (size_t d = 0; d < has.rank && fits; d++) {
      fits = sizes->input[i].extents.extent[d] + (has.extent[d] > 1 ? problem->origin[d] : 0) <=
             has.extent[d];
    }
    if (!fits) {
      die("%s does not have the shape that the case needs", file->name);
    }
  }
}

// A variant is read as a pattern, so there may be others.
static const struct kernel *kernel_of(const struct catalog *catalog, const parsed_case *parsed) {
  const struct kernel *found = catalog->kernels->pdata[0];
  EACH_POINTER(const struct kernel, k, catalog->kernels) {
    if (k->row && strcmp(k->row->variant, parsed->variants[0]) == 0) {
      found = k;
    }
  }
  return found;
}

// Borrows from both.
static struct options options_for(const struct options *given, const parsed_case *parsed) {
  struct options options = *given;
  options.ops = parsed->ops;
  options.types = parsed->types;
  options.backends = parsed->backends;
  options.variants = parsed->variants;
  options.signature = parsed->signature;
  options.call = parsed->call;
  options.isas = parsed->isas;
  options.cflags = parsed->cflags;
  options.reference = parsed->reference;
  options.overread = parsed->overread;
  options.max_ulp = parsed->max_ulp;
  options.emulate = parsed->emulate;
  return options;
}

// The case's claims come before those of the command line, which amend them. Its parameters tell a
// function's call what it need not pass.
static struct catalog *select_case(const struct options *options, const parsed_case *parsed,
                                   GStrv claims, GStrv params) {
  catalog_settings settings = catalog_settings_of(options, 0);
  settings.vectors = parsed->vectors;
  settings.given.folder = parsed->folder;
  settings.given.claims = *claims ? claims : NULL;
  settings.given.wanted.params = *params ? params : NULL;
  GError *error = NULL;
  g_autoptr(GArray) asked = requests_like(&settings.given, options->backends);
  g_autoptr(GArray) requests = requests_resolve(asked, &error);
  struct catalog *catalog = requests ? catalog_create(settings, &error) : NULL;
  if (catalog && catalog_open_all(catalog, requests, "", &error)) {
    catalog_validate(catalog, &error);
  }
  die_on(error);
  catalog_tell_assumptions(catalog);
  return catalog;
}

static GStrv joined(GStrv first, GStrv second) {
  g_autoptr(GStrvBuilder) both = g_strv_builder_new();
  g_strv_builder_addv(both, first ? (const char **)first : (const char *[]){NULL});
  g_strv_builder_addv(both, second ? (const char **)second : (const char *[]){NULL});
  return g_strv_builder_end(both);
}

static void load_reference_of(const char *text) {
  g_autofree char *reference = case_value(text, "reference");
  g_autofree char *name = case_value(text, "op");
  GError *error = NULL;
  if (reference && !reference_load(reference, NULL, name, &error)) {
    die_on(error);
  }
}

// A pass with other vectors would say nothing of the case. A launcher has those that it has.
static void check_vectors(const struct kernel *kernel, wire_vectors due) {
  const architecture *arch = kernel->site->target->arch;
  const uint32_t longest = arch->verified[MAX(architecture_verified_count(arch), 1) - 1].bits;
  if (kernel->skip && longest && due.bits > longest && !kernel->site->target->users_launcher) {
    die("the case is for %u bits, and %s has at most %u; give its --launcher", due.bits,
        arch->emulator, longest);
  }
  due.agnostic_lanes = due.agnostic_lanes ? due.agnostic_lanes : kernel->vectors.agnostic_lanes;
  if (!due.bits || !kernel->vectors.bits || vectors_equal(due, kernel->vectors)) {
    return;
  }
  g_autofree char *wanted = vectors_text(due);
  g_autofree char *had = vectors_text(kernel->vectors);
  (kernel->site->target->users_launcher ? tell : die)("the case is for %s, but %s has %s", wanted,
                                                      kernel->site->target->name, had);
}

static int replay(const struct options *given) {
  if (count_of(given->operands) != 1) {
    die("replay takes the one case that a failure printed");
  }
  GError *error = NULL;
  g_autofree char *text = case_of_argument(given->operands[0], &error);
  die_on(error);
  load_reference_of(text);
  g_auto(parsed_case) parsed = {0};
  const char *defect = case_parse(text, &parsed);
  if (defect) {
    die("the case is refused: %s", defect);
  }
  const struct options with_case = options_for(given, &parsed);
  const struct options *options = &with_case;
  tensors_read(parsed.inputs, (read_settings){0}, parsed.files, &error);
  die_on(error);
  attach_files(&parsed);
  if (given->threads) {
    parsed.problem.placement.threads = (size_t)given->threads;
  }
  g_auto(GStrv) claims = joined(parsed.claims, given->claims);
  g_auto(GStrv) params = g_strsplit(parsed.params ? parsed.params : "", ",", -1);
  g_autoptr(owned_catalog) catalog = select_case(options, &parsed, claims, params);
  const struct kernel *kernel = kernel_of(catalog, &parsed);
  check_vectors(kernel, parsed.vectors);
  if (kernel->skip) {
    die("%s", kernel->skip);
  }
  struct document *document = document_begin(options);
  struct result *result = kernel_new_result(kernel, KIND_VERIFY);
  describe_problem(result, "replayed", &parsed.problem, true);
  struct ledger *ledger = ledger_open(trial_settings_of(options), kernel, kernel->op, result);
  g_autoptr(dataset) data = problem_inputs(&parsed.problem);
  ledger_try(ledger, &parsed.problem, data, 0);
  g_ptr_array_add(document->results, ledger_finish(ledger));
  ledger_free(ledger);
  return document_end(options, document);
}

const command REPLAY_COMMAND = {
    .name = "replay",
    .operands = "CASE|@FILE",
    .summary = "Run again the one-line case that a failure printed.",
    .examples = "  ulpbench replay "
                "op=log_softmax,types=f32,backend=scalar,variant=default,shape=1x2,values=0:-17\n",
    .takes = TAKES_TARGET | TAKES_RESULTS,
    .run = replay,
};
