// Which problems a function can be given. It gets only those parameters and optional inputs that
// its call passes, so a problem must leave the others as they usually are.
#pragma once

#include "reference/dataset.h"

typedef struct {
  uint32_t passed_values; // a bit for each of `usual.value`
  parameters usual;       // the user's, or else the defaults

  // A bit for each input.
  unsigned passed_inputs;
  unsigned needed_inputs;
  unsigned uniform_inputs; // of which it takes one value for a whole row

  const element_type *input_types[MAX_INPUTS];
  bool is_by_row; // each row gets a call, so rows may share an input
} call_terms;

// `params` are those of --param, and `statements` those of --call; either may be NULL.
call_terms call_terms_of(const operation *op, type_pair types, GStrv params,
                         const char *statements);

// NULL, or why it cannot take them; interned.
const char *call_terms_refuse(const call_terms *terms, const dataset *data);

// The same for parameters and optional inputs alone.
const char *call_terms_refuse_params(const call_terms *terms, const operation *op,
                                     const parameters *params);

// The operation's parameters for timing, less what it cannot take and with what it needs; interned.
const char *call_terms_usual_params(const call_terms *terms, const operation *op);

// Parameters that one of these call_terms takes, as a problem's `param_choices`. NULL if the
// operation's own sample will do.
GPtrArray *call_terms_sample_params(const GPtrArray *all_terms, const operation *op,
                                    type_pair types, uint64_t seed);
