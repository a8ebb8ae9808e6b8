// The command line.
#pragma once

#include "harness/catalog/request.h"
#include "harness/problems/problem.h"

enum { NO_AXIS = G_MININT };

#define DEFAULT_POLICY "ulpbench-gate.ini"

struct options {
  // Selection.
  GStrv backends, ops, types, variants, shapes;
  int axis; // NO_AXIS if not given
  GStrv params;
  char *signature;
  int overread; // negative if not given
  char *call;
  GStrv isas, cflags, claims;
  char *reference;

  // Where kernels run.
  char *launcher;
  gboolean emulate;
  int timeout;

  GStrv inputs, outputs, values, shape_lists;
  int threads; // 0 if not given
  char *shard;
  unsigned shard_index, shard_count; // from 0; 1 if not given
  char *job;                         // the same for every shard
  char *json;
  gboolean verbose;

  gboolean exhaustive, thorough, quick;
  int sample;     // 0 if not given
  double max_ulp; // negative if not given
  gint64 seed;
  int jobs;
  char *suite;
  char *layout;
  int offset;
  char *benchmark_json;
  char *threshold, *policy, *rev, *build_base;

  GStrv operands; // the words that are no options
};

// Which groups of options a command takes.
enum {
  TAKES_KERNELS = 1 << 0,
  TAKES_PROBLEMS = 1 << 1,
  TAKES_GENERATOR = 1 << 2,
  TAKES_RESULTS = 1 << 3,
  TAKES_VERIFY = 1 << 4,
  TAKES_BENCH = 1 << 5,
  TAKES_OUTPUT = 1 << 6,
  TAKES_BOUND = 1 << 7,
  TAKES_TARGET = 1 << 8,
  TAKES_OPERATION = 1 << 9,
  TAKES_SHARD = 1 << 10,
  TAKES_GATE = 1 << 11,
  TAKES_EXPORT = 1 << 12,
  TAKES_PLACEMENT = 1 << 13,
  TAKES_BATCH = 1 << 14,
};

typedef struct {
  const char *name;
  const char *operands; // their names for the usage line, or NULL if it takes none
  const char *summary;
  const char *examples;
  unsigned takes;
  int (*run)(const struct options *options);
} command;

// `words` starts with the command's name. Prints help or dies where that is called for.
struct options *options_parse(const command *which, char **words);
void options_free(struct options *options);
typedef struct options owned_options;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_options, options_free)

void print_version(void);

// For job_hash: the options that all shards must share, spelled one way. Backends, tensors, shapes
// and their placement are left out.
char *options_job_text(const struct options *options);

static inline bool brings_problems(const struct options *options) {
  return options->inputs || options->values || options->shapes || options->shape_lists;
}
