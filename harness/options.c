#include "harness/options.h"

#include <stdio.h>

#include "harness/errors.h"
#include "harness/io/paths.h"
#include "harness/version.h"
#include "reference/operation.h"

enum {
  DEFAULT_TIMEOUT = 5,
  DEFAULT_MOST_JOBS = 8,
  MOST_JOBS = 256,
  MOST_SHARDS = 4096,
  MOST_OFFSET = 63,
  MOST_SAMPLE = 8, // which still leaves each kernel some problems
};

// The type of an option's field.
typedef enum { FLAG, TEXT, TEXTS, INT, INT64, BOUND } value_kind;

typedef struct {
  const char *name;
  unsigned groups;
  value_kind kind;
  size_t field; // its offset in `options`
  const char *placeholder, *help;
  gint64 least, most;
  bool not_in_job; // shards may differ in it, or job_hash takes what it names in place of its text
  bool verbatim;   // case and order count
} option;

#define OPTION(option_name, takers, value, member, word, text, ...)                                \
  {.name = (option_name),                                                                          \
   .groups = (takers),                                                                             \
   .kind = (value),                                                                                \
   .field = offsetof(struct options, member),                                                      \
   .placeholder = (word),                                                                          \
   .help = (text),                                                                                 \
   __VA_ARGS__}

static const option OPTIONS[] = {
    OPTION("backend", TAKES_KERNELS, TEXTS, backends, "NAME",
           "A name, a shared object or a folder, FILE:FUNCTION, or an .ini file",
           .not_in_job = true),
    OPTION("op", TAKES_KERNELS | TAKES_OPERATION, TEXTS, ops, "NAME",
           "An operation, such as softmax", ),
    OPTION("types", TAKES_KERNELS | TAKES_OPERATION, TEXTS, types, "IN[:OUT]",
           "Element types, such as f32 or bfloat16", ),
    OPTION("variant", TAKES_KERNELS, TEXTS, variants, "GLOB",
           "Variants, such as default or 'p5_*'", ),
    OPTION("signature", TAKES_KERNELS, TEXT, signature, "NAME",
           "One of array, scalar, vector[BITS], scalable, xnnpack, cmsis", ),
    OPTION("overread", TAKES_KERNELS, INT, overread, "BYTES",
           "How far a bare function may read past its input", .most = MOST_OVERREAD),
    OPTION("call", TAKES_KERNELS, TEXT, call, "STATEMENTS",
           "C or C++ that calls the function, such as 'f(n, x, y)'", .verbatim = true),
    OPTION("isa", TAKES_KERNELS, TEXTS, isas, "NAME",
           "Compile a source for scalar, avx2, avx512, neon, sve, rvv or hvx", ),
    OPTION("cflags", TAKES_KERNELS, TEXTS, cflags, "FLAGS",
           "Further flags, sources and libraries to compile with", .verbatim = true),
    OPTION("claim", TAKES_KERNELS | TAKES_OPERATION | TAKES_TARGET, TEXTS, claims, "KEY[=VALUE]",
           "What the kernel promises, such as max_ulp=3 or flushes", .verbatim = true),
    OPTION("reference", TAKES_KERNELS | TAKES_OPERATION, TEXT, reference, "FILE:FUNCTION",
           "Your own elementwise operation, with MPFR's signature", .verbatim = true),
    OPTION("shapes", TAKES_GENERATOR, TEXTS, shape_lists, "FILE",
           "Shapes in a list as benchdnn has them", .not_in_job = true),
    OPTION("shape", TAKES_GENERATOR, TEXTS, shapes, "64x1024", "Generate inputs of this shape",
           .not_in_job = true),
    OPTION("axis", TAKES_PROBLEMS | TAKES_BATCH, INT, axis, "N",
           "The axis; negative counts from the end (-1)", .least = -ULPB_MAX_RANK,
           .most = ULPB_MAX_RANK - 1, .not_in_job = true),
    OPTION("param", TAKES_PROBLEMS | TAKES_BATCH, TEXTS, params, "NAME=VALUE",
           "A parameter of the operation, such as scale=0.1", ),
    OPTION("values", TAKES_PROBLEMS, TEXTS, values, "1e8,1e8",
           "A tensor, typed out; brackets make rows", .not_in_job = true),
    OPTION("input", TAKES_PROBLEMS, TEXTS, inputs, "FILE",
           "A .npy, .npz or .safetensors file, or FILE:TENSOR", .not_in_job = true),
    OPTION("output", TAKES_OUTPUT, TEXTS, outputs, "FILE", "An output file", .not_in_job = true),
    OPTION("exhaustive", TAKES_VERIFY, FLAG, exhaustive, NULL,
           "Try every input of elementwise kernels", ),
    OPTION("thorough", TAKES_VERIFY, FLAG, thorough, NULL,
           "Try more inputs, and search for longer", ),
    OPTION("quick", TAKES_VERIFY | TAKES_GATE | TAKES_BATCH, FLAG, quick, NULL,
           "Leave out the large tensors; for inputs, keep within 4 MiB", ),
    OPTION("sample", TAKES_VERIFY, INT, sample, "N",
           "As --quick, and with only one in N of the generated problems", .least = 1,
           .most = MOST_SAMPLE),
    OPTION("max-ulp", TAKES_BOUND, BOUND, max_ulp, "N", "The error bound, in place of any claim", ),
    OPTION("jobs", TAKES_VERIFY | TAKES_GATE, INT, jobs, "N",
           "Problems at once (one per core, up to 8)", .least = 1, .most = MOST_JOBS,
           .not_in_job = true),
    OPTION("suite", TAKES_BENCH, TEXT, suite, "NAME",
           "The problems: quick (the default), models, sizes, lengths or gate", ),
    OPTION("layout", TAKES_PLACEMENT, TEXT, layout, "IN[:OUT]",
           "dense, padded, stepped, transposed, reversed, blocked8 or blocked16",
           .not_in_job = true),
    OPTION("offset", TAKES_PLACEMENT, INT, offset, "N",
           "Start each tensor N elements past a cache line", .most = MOST_OFFSET),
    OPTION("benchmark-json", TAKES_EXPORT, TEXT, benchmark_json, "FILE",
           "Also write the times in Google Benchmark's format", .not_in_job = true),
    OPTION("threshold", TAKES_GATE, TEXT, threshold, "PERCENT", "The slowdown that fails (3)", ),
    OPTION("policy", TAKES_GATE, TEXT, policy, "FILE",
           "Thresholds and accepted changes (" DEFAULT_POLICY ")", ),
    OPTION("rev", TAKES_GATE, TEXT, rev, "REV",
           "Build the base from this git revision, such as main", .verbatim = true),
    OPTION("build-base", TAKES_GATE, TEXT, build_base, "COMMAND",
           "With --rev: run this at the top of that revision's files", .verbatim = true),
    OPTION("seed", TAKES_GENERATOR, INT64, seed, "N", "Of generated inputs (1)",
           .least = G_MININT64, .most = G_MAXINT64),
    OPTION("emulate", TAKES_KERNELS, FLAG, emulate, NULL, "Emulate even what this CPU can run", ),
    OPTION("launcher", TAKES_KERNELS | TAKES_TARGET, TEXT, launcher, "COMMAND",
           "Run kernels through this, such as 'ssh board'", ),
    OPTION("threads", TAKES_TARGET, INT, threads, "N", "Threads for each call", .least = 1,
           .most = MOST_THREADS),
    OPTION("shard", TAKES_SHARD, TEXT, shard, "I/N", "Do only part I of N, counting from 1",
           .not_in_job = true),
    OPTION("timeout", TAKES_TARGET, INT, timeout, "SECONDS",
           "After which a small call has hung (5)", .least = 1, .most = G_MAXINT,
           .not_in_job = true),
    OPTION("json", TAKES_RESULTS, TEXT, json, "FILE",
           "Also write the results as JSON; - for stdout", .not_in_job = true),
    OPTION("verbose", TAKES_RESULTS, FLAG, verbose, NULL,
           "Show every result on its own line, and hottest loops", .not_in_job = true),
};
enum { OPTION_COUNT = G_N_ELEMENTS(OPTIONS) };

#define FIELD(type, given, which) G_STRUCT_MEMBER(type, given, (which)->field)

static bool is_number(const option *which) { return which->kind >= INT; }

// GLib would read 010 as octal, so numbers come as text too. Text is taken as file names are, byte
// for byte, so that the locale does not matter.
static GOptionEntry entry_for(const option *which, struct options *options, char **number) {
  return (GOptionEntry){
      .long_name = which->name,
      .arg = which->kind == FLAG
                 ? G_OPTION_ARG_NONE
                 : (which->kind == TEXTS ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_FILENAME),
      .arg_data = is_number(which) ? number : G_STRUCT_MEMBER_P(options, which->field),
      .description = which->help,
      .arg_description = which->placeholder};
}

static void read_number(const option *which, struct options *options, const char *text) {
  gint64 number = 0;
  if (which->kind == BOUND) {
    if (!parse_number(text, &FIELD(double, options, which)) || FIELD(double, options, which) < 0) {
      die("--%s takes a number of 0 or more, not '%s'", which->name, text);
    }
  } else if (!g_ascii_string_to_signed(text, 10, which->least, which->most, &number, NULL)) {
    die("--%s takes a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ", not '%s'",
        which->name, which->least, which->most, text);
  } else if (which->kind == INT) {
    FIELD(int, options, which) = (int)number;
  } else {
    FIELD(gint64, options, which) = number;
  }
}

static void read_shard(struct options *options) {
  g_auto(GStrv) parts = g_strsplit(options->shard, "/", 2);
  guint64 index = 0;
  guint64 count = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
      !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL)) {
    die("--shard takes I/N, with I from 1 to N and N up to %d, not '%s'", MOST_SHARDS,
        options->shard);
  }
  options->shard_index = (unsigned)index - 1;
  options->shard_count = (unsigned)count;
}

// Types get our names, and standard output is "-" by whatever path it was named.
static void use_plain_spellings(struct options *options) {
  for (GStrv text = options->types; text && *text; text++) {
    type_pair pair;
    if (type_pair_parse(*text, &pair)) {
      g_free(*text);
      *text = type_pair_text(pair);
    }
  }
  char *paths[] = {options->json, options->benchmark_json};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    if (paths[i] && path_descriptor(paths[i]) == fileno(stdout)) {
      memcpy(paths[i], "-", sizeof "-");
    }
  }
}

static struct options *options_new(void) {
  struct options *options = g_new(struct options, 1);
  *options = (struct options){.axis = NO_AXIS,
                              .overread = -1,
                              .timeout = DEFAULT_TIMEOUT,
                              .shard_count = 1,
                              .max_ulp = -1,
                              .seed = 1,
                              .jobs = (int)MIN(g_get_num_processors(), DEFAULT_MOST_JOBS)};
  return options;
}

void print_version(void) { puts("ulpbench " ULPBENCH_VERSION); }

// Fills in `options`, but leaves the text of each number in `numbers`.
static void read_words(const command *which, char **words, struct options *options,
                       char *numbers[]) {
  gboolean wants_version = FALSE;
  GOptionEntry entries[OPTION_COUNT + 3] = {{.long_name = G_OPTION_REMAINING,
                                             .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                             .arg_data = &options->operands}};
  size_t count = 1;
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    if (OPTIONS[i].groups & which->takes) {
      entries[count++] = entry_for(&OPTIONS[i], options, &numbers[i]);
    }
  }
  entries[count] = (GOptionEntry){
      .long_name = "version", .arg_data = &wants_version, .description = "Show the version"};

  g_autofree char *program = g_strconcat("ulpbench ", which->name, NULL);
  g_autofree char *examples = g_strconcat("Examples:\n", which->examples, NULL);
  g_autoptr(GOptionContext) context = g_option_context_new(which->operands);
  g_set_prgname(program);
  g_option_context_set_summary(context, which->summary);
  g_option_context_set_description(context, examples);
  g_option_context_add_main_entries(context, entries, NULL);
  g_auto(GStrv) argv = g_strdupv(words);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse_strv(context, &argv, &error)) {
    die("%s; see %s --help", error->message, program);
  }
  if (wants_version) {
    print_version();
    exit(STATUS_PASSED);
  }
}

struct options *options_parse(const command *which, char **words) {
  struct options *options = options_new();
  char *numbers[OPTION_COUNT] = {0};
  read_words(which, words, options, numbers);
  if (!which->operands && options->operands) {
    die("%s takes no argument '%s'; see ulpbench %s --help", which->name, options->operands[0],
        which->name);
  }
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    g_autofree char *text = numbers[i];
    if (text) {
      read_number(&OPTIONS[i], options, g_strstrip(text));
    }
  }
  if (options->quick && options->thorough) {
    die("--quick cannot go with --thorough");
  }
  if (options->shard) {
    read_shard(options);
  }
  use_plain_spellings(options);
  return options;
}

static int by_text(const void *a, const void *b) {
  return g_ascii_strcasecmp(*(char *const *)a, *(char *const *)b);
}

// These lists are sets: order and repeats do not count.
static char *set_text(GStrv list) {
  g_auto(GStrv) sorted = list ? g_strdupv(list) : g_new0(char *, 1);
  qsort(sorted, g_strv_length(sorted), sizeof *sorted, by_text);
  GString *text = g_string_new(NULL);
  for (GStrv item = sorted; *item; item++) {
    if (item == sorted || by_text(item - 1, item) != 0) {
      g_string_append_printf(text, "%s\t", *item);
    }
  }
  return g_string_free(text, FALSE);
}

static char *value_as_text(const option *which, const struct options *options) {
  switch (which->kind) {
  case TEXT:
    return g_strdup(FIELD(char *, options, which) ? FIELD(char *, options, which) : "");
  case TEXTS:
    return set_text(FIELD(GStrv, options, which));
  case BOUND:
    return g_strdup_printf("%a", FIELD(double, options, which));
  case INT64:
    return g_strdup_printf("%" G_GINT64_FORMAT, FIELD(gint64, options, which));
  default:
    return g_strdup_printf("%d", FIELD(int, options, which));
  }
}

static char *job_value(const option *which, const struct options *options) {
  if (which->verbatim && which->kind == TEXTS && FIELD(GStrv, options, which)) {
    return g_strjoinv("\t", FIELD(GStrv, options, which));
  }
  g_autofree char *value = value_as_text(which, options);
  return which->verbatim ? g_steal_pointer(&value) : g_ascii_strdown(value, -1);
}

char *options_job_text(const struct options *options) {
  GString *text = g_string_new(NULL);
  for (const option *each = OPTIONS; each < OPTIONS + OPTION_COUNT; each++) {
    if (!each->not_in_job) {
      g_autofree char *value = job_value(each, options);
      g_string_append_printf(text, "%s=%s\n", each->name, value);
    }
  }
  return g_string_free(text, FALSE);
}

void options_free(struct options *options) {
  for (const option *each = OPTIONS; each < OPTIONS + OPTION_COUNT; each++) {
    if (each->kind == TEXT) {
      g_free(FIELD(char *, options, each));
    } else if (each->kind == TEXTS) {
      g_strfreev(FIELD(GStrv, options, each));
    }
  }
  g_strfreev(options->operands);
  g_free(options->job);
  g_free(options);
}
