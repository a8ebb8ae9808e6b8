// In an archive, a tensor's name may say which operand of which call it is: CALL.gamma, or gamma.
#pragma once

#include "harness/problems/problem.h"

// The operands that a name may stand for, in the order of a call.
typedef struct {
  size_t count;
  const char *name[MAX_INPUTS];
} operand_names;

// With the optional inputs, and those that the parameters add. `params` may be NULL.
operand_names input_names(const operation *op, const char *params, type_pair types);
operand_names output_names(const operation *op);

// Which operand a tensor's name ends in; `count` if none. *call_length is what comes before the
// dot, or else the whole name.
size_t operand_of_name(const operand_names *operands, const char *name, size_t *call_length);

// Puts the tensors of an archive in the order of calls and operands, if every name says those. The
// safetensors library, for one, saves them by the alphabet.
void order_by_names(GPtrArray *files, const operand_names *operands);
