// Runs Clang in a workspace, and notes the files that it reads.
#pragma once

#include <signal.h>

#include "harness/sources/cache.h"
#include "harness/sources/flags.h"
#include "harness/sources/instruction_sets.h"

#define COMPILER "clang-19"

typedef struct {
  const char *folder; // where it runs; absolute
  const instruction_set *isa;
  bool is_freestanding; // the runtime folder stands in for the C library
  const user_flags *flags;

  workspace space;
  bool is_watching; // for the signals that would end the program before the workspace is removed
  struct sigaction earlier[2];
  GHashTable *dependencies; // paths
  GPtrArray *steps;
  bool has_cxx;
  bool has_lost_track; // of a file that it read, so the build must not be used again
} compiler;

// One run of it.
typedef struct {
  GPtrArray *words;
  char *product;   // a file in the workspace
  char *read_list; // where it lists what it read
  bool may_fail;   // and whoever added it will look
  bool has_run, succeeded;
  char *output, *messages;
} step;

// The fields before `space` are set already. Close it even if this fails.
gboolean compiler_open(compiler *cc, GError **error);
void compiler_close(compiler *cc);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(compiler, compiler_close)

// A new step that has the target's flags, and makes a file with this suffix.
step *compiler_add_step(compiler *cc, const char *suffix);

// A step that compiles a file with the user's flags.
step *compiler_add_object(compiler *cc, const char *source, language kind);

// Writes text for the next step, to a file that is named after `like`. Returns its path, which is
// interned, or NULL.
const char *compiler_write(compiler *cc, const char *like, const char *text, GError **error);

// Runs the steps that have not run, on all processors.
void compiler_run(compiler *cc);

// If the step failed, shows its messages on standard error, and fails with what is missing, if
// anything is.
gboolean compiler_check(compiler *cc, const step *done, GError **error);

// Runs the steps, and checks those that may not fail.
gboolean compiler_finish(compiler *cc, GError **error);

// The paths after the target in a rule of Make, as -MD writes it.
GStrv make_rule_prerequisites(const char *rule);
