#include "harness/options.h"

#include "harness/errors.h"
#include "harness/io/files.h"
#include "reference/operation.h"

enum {
  DEFAULT_TIMEOUT = 5,
  DEFAULT_MOST_JOBS = 8,
  MOST_JOBS = 256,
  MOST_SHARDS = 4096,
  MOST_OFFSET = 63
};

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
       "A name, a shared object, a folder of them, or LIBRARY:FUNCTION"},
      {TAKES_KERNELS | TAKES_OPERATION, "op", TEXTS, &o->ops, "NAME",
       "An operation, such as softmax"},
      {TAKES_KERNELS | TAKES_OPERATION, "types", TEXTS, &o->types, "IN[:OUT]",
       "Element types, such as f32"},
      {TAKES_KERNELS, "variant", TEXTS, &o->variants, "GLOB",
       "Variants, such as default or 'p5_*'"},
      {TAKES_KERNELS, "signature", TEXT, &o->signature, "NAME",
       "Of a bare function: array, scalar, vector, xnnpack or cmsis"},
      {TAKES_KERNELS, "overread", G_OPTION_ARG_INT, &o->overread, "BYTES",
       "How far a bare function may read past its input"},
      {TAKES_GENERATOR, "shapes", TEXT, &o->shape_file, "FILE",
       "Shapes in a list as benchdnn has them"},
      {TAKES_GENERATOR, "shape", TEXTS, &o->shapes, "64x1024", "Generate inputs of this shape"},
      {TAKES_PROBLEMS, "axis", TEXT, &o->axis, "N", "The axis; negative counts from the end (-1)"},
      {TAKES_PROBLEMS, "param", TEXTS, &o->params, "NAME=VALUE",
       "A parameter of the operation, such as scale=0.1"},
      {TAKES_PROBLEMS, "values", TEXTS, &o->values, "1e8,1e8", "A tensor of one row, typed out"},
      {TAKES_PROBLEMS, "input", TEXTS, &o->inputs, "FILE",
       "A .npy file, or FILE.safetensors[:TENSOR]"},
      {TAKES_OUTPUT, "output", TEXTS, &o->outputs, "FILE", "An output file"},
      {TAKES_VERIFY, "exhaustive", FLAG, &o->exhaustive, NULL,
       "Try every input of elementwise kernels"},
      {TAKES_VERIFY, "thorough", FLAG, &o->thorough, NULL,
       "Try more inputs, and search for longer"},
      {TAKES_BOUND, "max-ulp", TEXT, max_ulp, "N", "The error bound, in place of any claim"},
      {TAKES_VERIFY | TAKES_GATE, "jobs", G_OPTION_ARG_INT, &o->jobs, "N",
       "Problems at once (one per core, up to 8)"},
      {TAKES_BENCH, "suite", TEXT, &o->suite, "NAME",
       "The shapes and inputs: quick (the default), models, sizes or lengths"},
      {TAKES_PLACEMENT, "layout", TEXT, &o->layout, "IN[:OUT]",
       "dense, padded, stepped, transposed, reversed, blocked8 or blocked16"},
      {TAKES_PLACEMENT, "offset", G_OPTION_ARG_INT, &o->offset, "N",
       "Start each tensor N elements past a cache line"},
      {TAKES_EXPORT, "benchmark-json", TEXT, &o->benchmark_json, "FILE",
       "Also write the times in Google Benchmark's format"},
      {TAKES_GATE, "threshold", TEXT, &o->threshold, "PERCENT", "The slowdown that fails (3)"},
      {TAKES_GATE, "policy", TEXT, &o->policy, "FILE",
       "Thresholds and accepted changes (ulpbench-gate.ini)"},
      {TAKES_GENERATOR, "seed", G_OPTION_ARG_INT64, &o->seed, "N", "Of generated inputs (1)"},
      {TAKES_KERNELS, "emulate", FLAG, &o->emulate, NULL, "Emulate even what this CPU can run"},
      {TAKES_KERNELS | TAKES_TARGET, "launcher", TEXT, &o->launcher, "COMMAND",
       "Run kernels through this, such as 'ssh board'"},
      {TAKES_TARGET, "threads", G_OPTION_ARG_INT, &o->threads, "N", "Threads for each call"},
      {TAKES_SHARD, "shard", TEXT, &o->shard, "I/N", "Do only part I of N, counting from 1"},
      {TAKES_TARGET, "timeout", G_OPTION_ARG_INT, &o->timeout, "SECONDS",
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

static void read_max_ulp(options *given, const char *text) {
  if (!parse_number(text, &given->max_ulp) || given->max_ulp < 0) {
    die("--max-ulp takes a number of 0 or more, not '%s'", text);
  }
}

static void read_shard(options *given) {
  g_auto(GStrv) parts = g_strsplit(given->shard, "/", 2);
  guint64 index = 0;
  guint64 count = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
      !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL)) {
    die("--shard takes I/N, with I from 1 to N and N up to %d, not '%s'", MOST_SHARDS,
        given->shard);
  }
  given->shard_index = (unsigned)index - 1;
  given->shard_count = (unsigned)count;
}

// A hash of the words that decide the work, which leaves out those that may differ between shards.
static char *job_of(char **words) {
  g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
  for (; *words; words++) {
    if (!g_regex_match_simple("^--(shard|json|jobs|timeout|verbose)(=|$)", *words, G_REGEX_RAW,
                              0)) {
      g_checksum_update(hash, (const guchar *)*words, (gssize)strlen(*words) + 1);
    } else if (!strchr(*words, '=') && strcmp(*words, "--verbose") != 0 && words[1]) {
      words++;
    }
  }
  return g_strndup(g_checksum_get_string(hash), 16);
}

static void check(const command *which, const options *given) {
  if (!which->operands && given->operands) {
    die("%s takes no argument '%s'; see ulpbench %s --help", which->name, given->operands[0],
        which->name);
  }
  if (given->jobs < 1 || given->jobs > MOST_JOBS) {
    die("--jobs takes a number from 1 to %d", MOST_JOBS);
  }
  if (given->threads < 0 || given->threads > MOST_THREADS) {
    die("--threads takes a number from 1 to %d", MOST_THREADS);
  }
  if (given->overread < -1 || given->overread > MOST_OVERREAD) {
    die("--overread takes a number of bytes up to %d", MOST_OVERREAD);
  }
  if (given->offset < 0 || given->offset > MOST_OFFSET) {
    die("--offset takes a number of elements from 0 to %d", MOST_OFFSET);
  }
  if (given->timeout < 1) {
    die("--timeout takes a number of seconds, 1 or more");
  }
  if (given->json) {
    check_writable(given->json);
  }
  for (guint i = 0; i < count_of(given->outputs) && !(which->takes & TAKES_OPERATION); i++) {
    check_writable(given->outputs[i]); // but `judge` reads them
  }
}

options *options_new(void) {
  options *given = g_new0(options, 1);
  given->seed = 1;
  given->timeout = DEFAULT_TIMEOUT;
  given->jobs = (int)MIN(g_get_num_processors(), DEFAULT_MOST_JOBS);
  given->max_ulp = -1;
  given->overread = -1;
  given->shard_count = 1;
  return given;
}

options *options_parse(const command *which, char **words) {
  options *given = options_new();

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
  if (max_ulp) {
    read_max_ulp(given, max_ulp);
  }
  if (given->shard) {
    read_shard(given);
    given->job = job_of(words);
  }
  check(which, given);
  return given;
}

void options_free(options *given) {
  GStrv lists[] = {given->backends, given->ops,    given->types,   given->variants,
                   given->shapes,   given->inputs, given->outputs, given->operands,
                   given->params,   given->values};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_strfreev(lists[i]);
  }
  char *texts[] = {given->axis,      given->launcher,   given->json,           given->suite,
                   given->signature, given->shape_file, given->shard,          given->job,
                   given->threshold, given->policy,     given->benchmark_json, given->layout};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_free(texts[i]);
  }
  g_free(given);
}
