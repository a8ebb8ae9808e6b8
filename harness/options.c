#include "harness/options.h"

#include <math.h>

#include "harness/errors.h"
#include "harness/io/files.h"

enum { DEFAULT_TIMEOUT = 5, DEFAULT_MOST_JOBS = 8, MOST_JOBS = 256 };

// Text is taken as file names are, byte for byte, so that the locale does not matter.
#define TEXT G_OPTION_ARG_FILENAME
#define TEXTS G_OPTION_ARG_FILENAME_ARRAY
#define FLAG G_OPTION_ARG_NONE

static void add_entries(GOptionContext *context, unsigned takes, options *o, char **max_ulp) {
  const struct {
    unsigned group;
    const char *name;
    GOptionArg kind;
    void *value;
    const char *placeholder, *help;
  } ALL[] = {
      {TAKES_KERNELS, "backend", TEXTS, &o->backends, "NAME",
       "A name, a shared object, or a folder of them"},
      {TAKES_KERNELS, "op", TEXTS, &o->ops, "NAME", "An operation, such as softmax"},
      {TAKES_KERNELS, "types", TEXTS, &o->types, "IN[:OUT]", "Element types, such as f32"},
      {TAKES_KERNELS, "variant", TEXTS, &o->variants, "GLOB",
       "Variants, such as default or 'p5_*'"},
      {TAKES_GENERATOR, "shape", TEXTS, &o->shapes, "64x1024", "Generate inputs of this shape"},
      {TAKES_PROBLEMS, "axis", TEXT, &o->axis, "N", "The axis; negative counts from the end (-1)"},
      {TAKES_PROBLEMS, "input", TEXTS, &o->inputs, "FILE", "A tensor in a .npy file"},
      {TAKES_OUTPUT, "output", TEXTS, &o->outputs, "FILE", "The file to write"},
      {TAKES_VERIFY, "exhaustive", FLAG, &o->exhaustive, NULL,
       "Try every input of elementwise kernels"},
      {TAKES_VERIFY, "thorough", FLAG, &o->thorough, NULL,
       "Try more inputs, and search for longer"},
      {TAKES_VERIFY, "max-ulp", TEXT, max_ulp, "N",
       "Hold kernels to this bound, not to their claims"},
      {TAKES_VERIFY, "jobs", G_OPTION_ARG_INT, &o->jobs, "N",
       "Problems at once (one per core, up to 8)"},
      {TAKES_BENCH, "suite", TEXT, &o->suite, "NAME",
       "The shapes and inputs: quick (the default) or models"},
      {TAKES_GENERATOR, "seed", G_OPTION_ARG_INT64, &o->seed, "N", "Of generated inputs (1)"},
      {TAKES_KERNELS, "emulate", FLAG, &o->emulate, NULL, "Emulate even what this CPU can run"},
      {TAKES_KERNELS, "launcher", TEXT, &o->launcher, "COMMAND",
       "Run kernels through this, such as 'ssh board'"},
      {TAKES_PROBLEMS, "timeout", G_OPTION_ARG_INT, &o->timeout, "SECONDS",
       "After which a small call has hung (5)"},
      {TAKES_RESULTS, "json", TEXT, &o->json, "FILE",
       "Also write the results as JSON; - for stdout"},
      {TAKES_RESULTS, "verbose", FLAG, &o->verbose, NULL, "Show every result on its own line"},
  };
  GOptionEntry entries[G_N_ELEMENTS(ALL) + 2] = {
      {G_OPTION_REMAINING, 0, 0, TEXTS, &o->operands, NULL, NULL}};
  size_t count = 1;
  for (size_t i = 0; i < G_N_ELEMENTS(ALL); i++) {
    if (ALL[i].group & takes) {
      entries[count++] = (GOptionEntry){
          ALL[i].name, 0, 0, ALL[i].kind, ALL[i].value, ALL[i].help, ALL[i].placeholder};
    }
  }
  g_option_context_add_main_entries(context, entries, NULL);
}

static double parse_max_ulp(const char *text) {
  char *end = NULL;
  const double bound = g_ascii_strtod(text, &end);
  if (end == text || *end || !isfinite(bound) || bound < 0) {
    die("--max-ulp takes a number of 0 or more, not '%s'", text);
  }
  return bound;
}

static void check(const command *which, const options *given) {
  if (!which->operands && given->operands) {
    die("%s takes no argument '%s'; see ulpbench %s --help", which->name, given->operands[0],
        which->name);
  }
  if (given->jobs < 1 || given->jobs > MOST_JOBS) {
    die("--jobs takes a number from 1 to %d", MOST_JOBS);
  }
  if (given->timeout < 1) {
    die("--timeout takes a number of seconds, 1 or more");
  }
  if (given->json) {
    check_writable(given->json);
  }
  for (guint i = 0; i < count_of(given->outputs); i++) {
    check_writable(given->outputs[i]);
  }
}

options *options_parse(const command *which, char **words) {
  options *given = g_new0(options, 1);
  given->seed = 1;
  given->timeout = DEFAULT_TIMEOUT;
  given->jobs = (int)MIN(g_get_num_processors(), DEFAULT_MOST_JOBS);

  g_autofree char *program = g_strconcat("ulpbench ", which->name, NULL);
  g_autofree char *examples = g_strconcat("Examples:\n", which->examples, NULL);
  g_autofree char *max_ulp = NULL;
  g_autoptr(GOptionContext) context = g_option_context_new(which->operands);
  g_set_prgname(program);
  g_option_context_set_summary(context, which->summary);
  g_option_context_set_description(context, examples);
  add_entries(context, which->takes, given, &max_ulp);

  g_auto(GStrv) argv = g_strdupv(words);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse_strv(context, &argv, &error)) {
    die("%s; see %s --help", error->message, program);
  }
  given->max_ulp = max_ulp ? parse_max_ulp(max_ulp) : -1;
  check(which, given);
  return given;
}

void options_free(options *given) {
  GStrv lists[] = {given->backends, given->ops,    given->types,   given->variants,
                   given->shapes,   given->inputs, given->outputs, given->operands};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_strfreev(lists[i]);
  }
  g_free(given->axis);
  g_free(given->launcher);
  g_free(given->json);
  g_free(given->suite);
  g_free(given);
}
