// A reduction may save a pass by guessing what that pass would find. A wrong guess costs more than
// a right one saves, so each miss brings a longer pause.
#pragma once

#include "backends/isa.h"

// Of one panel, in batches.
typedef struct {
  size_t pause, last_pause;
} guess_record;

INLINE bool may_guess(guess_record *record) {
  const bool paused = record->pause > 0;
  record->pause -= paused;
  return !paused;
}

INLINE void note_miss(guess_record *record) {
  record->pause = record->last_pause = 4 * record->last_pause + 8;
}
