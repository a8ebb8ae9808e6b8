// The statements of --call, and the code that puts an operation's operands in their scope.
#pragma once

#include "reference/operation.h"

// Whether code holds this name, other than as a member, or in a comment or a string.
bool call_uses(const char *code, const char *name);

// Whether the statements have something that only C++ has.
bool call_is_cxx(const char *statements);

// Whether they start `f` off with a prototype.
bool call_declares_function(const char *statements);

// The standard headers whose names they use.
void call_append_includes(GString *text, const char *statements);

// Whether they take all rows at once.
static inline bool call_takes_all_rows(const char *statements) {
  return call_uses(statements, "rows");
}

// The name that tells whether an optional input is there.
char *call_presence_name(const operand *role);

// The body of a function of `const ulpb_call *ulpb_args`. `input_types` has each input's, optional
// ones too. `usual` tells which parameters are numbers, and stands in if a call has none.
char *call_body(const char *statements, const operation *op, type_pair types,
                const element_type *const input_types[], const parameters *usual);
