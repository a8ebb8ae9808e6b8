// Lays out a stage's tensors and scratch amid filler, and sees what a call did to them.
#pragma once

#include "harness/attempts/stage.h"

// An input's filler is NaN, which spoils any result that uses it; an output's is no result of any
// input, NaN included.
enum { INPUT_FILLER = 0xff, OUTPUT_FILLER = 0xfe, SECOND_OUTPUT_FILLER = 0 };

// Each also describes what it has placed in the stage's request.
void regions_place_operands(stage *s);
void regions_place_scratch(stage *s, size_t bytes);

// Gathers the outputs, and fails if an input or any filler has changed.
gboolean regions_inspect(stage *s, GError **error);

// Fails with the element that lies at `offset`, in a guard page of the slot.
gboolean regions_explain_guard_fault(const stage *s, size_t slot, int64_t offset, GError **error);
