// The command line.
#pragma once

#include <glib.h>

typedef struct {
  // Selection.
  GStrv backends, ops, types, variants, shapes;
  char *axis;

  // Where kernels run.
  char *launcher;
  gboolean emulate;
  int timeout;

  GStrv inputs, outputs;
  char *json;
  gboolean verbose;

  gboolean exhaustive, thorough;
  double max_ulp; // negative if not given
  gint64 seed;
  int jobs;
  char *suite;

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
void options_free(options *given);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(options, options_free)

static inline guint count_of(GStrv list) { return list ? g_strv_length(list) : 0; }
