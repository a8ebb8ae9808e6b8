// A problem is one call of an operation: the inputs, and where they lie in memory.
#pragma once

#include "harness/tensors/tensor_file.h"
#include "reference/dataset.h"

enum { MOST_THREADS = 256 };

// What the outputs and the scratch hold before a call.
typedef enum { FILLER_LOW, FILLER_NAN, FILLER_HIGH, FILLER_ZERO, FILLER_COUNT } filler;

extern const char *const FILLER_NAMES[FILLER_COUNT];

struct placement {
  layout input, output;
  size_t in_place; // which input, counting from 1, the first output replaces; or 0
  bool at_start;   // tensors lie against the guard page before them, not the one after
  size_t gap;      // elements between a tensor and that page
  size_t offset;   // further elements for every tensor
  size_t skew;     // further elements for an output, so that it is aligned unlike the inputs
  bool far_apart;  // steps in dimension 0 grow by 2^30 elements, through untouched memory
  uint8_t
      sliced[2];  // inputs, outputs: in each dimension with a bit, they are part of a longer tensor
  size_t threads; // 0 is as 1
  bool in_turn;   // their tasks run one after the other, which spares a busy machine their spinning
  filler contents;
};

// A call that goes just before a problem's own, on other values at the same addresses.
typedef enum { PRIOR_NONE, PRIOR_SAME_SHAPE, PRIOR_RESHAPED, PRIOR_COUNT } prior_call;

extern const char *const PRIOR_NAMES[PRIOR_COUNT];

struct problem {
  const operation *op;
  type_pair types;
  const char *params; // borrowed; NULL if there are none
  shape extents;
  size_t axis;
  uint8_t broadcast[MAX_INPUTS]; // as dataset_new takes it
  struct placement placement;

  // Each input comes from the first of these that is set.
  const tensor_file *files[MAX_INPUTS];
  GArray *values[MAX_INPUTS]; // of double, repeated as often as needed
  bool is_sweep;              // consecutive bit patterns
  const pattern *source;

  size_t origin[ULPB_MAX_RANK]; // in the files
  uint64_t first_bits;
  uint64_t seed;
  size_t period; // generated lines repeat after this many, so that a large problem is cheap; or 0
  bool assorted; // in a period, lines of each kind of input follow those of `source`

  bool twice;   // a second call, onto other earlier contents, must give the same bits
  size_t after; // the length of other problems that go first; or 0
  prior_call prior;

  // If not 0, tasks run in lockstep. A kernel that uses threads gets this many calls, to race in.
  size_t rounds;

  size_t timed_calls; // that follow the first as they would under `bench`; or 0

  // If the kernels take only some parameters: texts to draw from. The first are for timing.
  const GPtrArray *param_choices;
};

// Room for its inputs. The parameters must be valid.
dataset *problem_empty_dataset(const struct problem *problem);

// The same with the inputs filled in, but not the truth.
dataset *problem_inputs(const struct problem *problem);

// How many of the inputs a kernel gets: the earlier contents of an output are not among them.
static inline size_t sent_inputs(const dataset *data) {
  return data->input_count - data->input[data->input_count - 1].role.is_earlier_output;
}

// The operation's own inputs come first, then those that its parameters add.
static inline const operand *input_role(const operation *op, const parameters *params,
                                        size_t input) {
  return input < op->input_count ? &op->inputs[input] : &params->inputs[input - op->input_count];
}

bool problem_broadcasts(const struct problem *problem);

// The same number for problems that have the same inputs, on any machine.
uint64_t problem_hash(const struct problem *problem);

// A copy that keeps the values alive.
struct problem problem_copy(const struct problem *problem);
void problem_clear(struct problem *problem);
typedef struct problem owned_problem;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_problem, problem_clear)

// Spells out the inputs of one line, or of all if `line` is SIZE_MAX, in place of their source.
struct problem problem_spelt_out(const struct problem *problem, const dataset *data,
                                 size_t line_index);
