// Lays out a stage's tensors and scratch amid filler, and sees what a call did to them.
#pragma once

#include "harness/attempts/stage.h"

// Around an input lies NaN, which spoils any result that uses it. Around an output lies what is no
// result of any input, NaN included.
enum { INPUT_FILLER = 0xff, OUTPUT_FILLER = 0xfe };

// As f32, FILLER_LOW is -1.7e38 and FILLER_HIGH is 1.3e36.
static const uint8_t FILLER_BYTES[FILLER_COUNT] = {
    [FILLER_LOW] = OUTPUT_FILLER, [FILLER_NAN] = 0xff, [FILLER_HIGH] = 0x7b, [FILLER_ZERO] = 0};

// Each also describes what it has placed in the stage's request.
void regions_place_operands(stage *s);
void regions_place_scratch(stage *s, size_t bytes);

// Copies out an input as it now lies in its slot, line by line.
void regions_read_input(const stage *s, size_t input, void *elements);

// Gathers the outputs, and fails if an input or any filler has changed.
gboolean regions_inspect(stage *s, GError **error);

// Fails with the element that lies at `offset`, in a guard page of the slot.
gboolean regions_explain_guard_fault(stage *s, size_t slot, int64_t offset, GError **error);
