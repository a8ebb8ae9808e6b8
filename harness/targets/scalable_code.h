// Whether a function can reach an instruction whose effect depends on the vector length.
#pragma once

#include "harness/targets/architecture.h"

typedef struct scalable_code scalable_code;

// Of a shared object. The image must outlast it.
scalable_code *scalable_code_open(const architecture *arch, GBytes *image);
void scalable_code_free(scalable_code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scalable_code, scalable_code_free)

// Whether the library itself has any.
bool scalable_code_is_within(const scalable_code *code);

// True wherever there is doubt. Direct branches are followed. One through a register may lead
// anywhere in the library, or into those that it needs.
bool scalable_code_is_reached(const scalable_code *code, const char *symbol);
