// What the declaration of a function in a source tells of how to call it.
#pragma once

#include "harness/catalog/function_name.h"
#include "harness/sources/declarations.h"

// Amends what its name tells: the element type, and the signature of a function of values.
void prototype_read(const declaration *function, function_name *name);

// That of its first operand; NULL unless it is a float type.
const element_type *prototype_element(const declaration *function);

// Whether its parameters match a regular expression, in which each is a letter: `c` for a pointer
// to const, `p` for another pointer, and `i` for an integer.
bool prototype_fits(const declaration *function, const char *expression);

// How many registers its first operand takes, if that is a RISC-V vector; else 0.
unsigned prototype_registers(const declaration *function);
