// The command line.
#pragma once

#include <glib.h>

enum { MOST_THREADS = 256, MOST_OVERREAD = 4096 };

typedef struct {
  // Selection.
  GStrv backends, ops, types, variants, shapes;
  char *axis;
  GStrv params;
  char *signature;
  int overread; // negative if not given

  // Where kernels run.
  char *launcher;
  gboolean emulate;
  int timeout;

  GStrv inputs, outputs, values;
  char *shape_file;
  int threads; // 0 if not given
  char *shard;
  unsigned shard_index, shard_count; // from 0; 1 if not given
  char *job;                         // the same for every shard
  char *json;
  gboolean verbose;

  gboolean exhaustive, thorough;
  double max_ulp; // negative if not given
  gint64 seed;
  int jobs;
  char *suite;
  char *layout;
  int offset;
  char *benchmark_json;
  char *threshold, *policy;

  GStrv operands; // the words that are no options
} options;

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
};

typedef struct {
  const char *name;
  const char *operands; // their names for the usage line, or NULL if it takes none
  const char *summary;
  const char *examples;
  unsigned takes;
  int (*run)(const options *given);
} command;

// `words` starts with the command's name. Prints help or dies where that is called for.
options *options_parse(const command *which, char **words);
// As if nothing were given.
options *options_new(void);
void options_free(options *given);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(options, options_free)

static inline guint count_of(GStrv list) { return list ? g_strv_length(list) : 0; }
