// The walks that rows.c chooses among. choice.h says what each is for.
#pragma once

#include "backends/layout/choice.h"

// `kind` is ROW, STRIDED_ROW or COLUMNS.
void walk_batches(const row_operation *op, strip_kind kind, const panel *p) PER_ISA(walk_batches);
void walk_shared_rows(const row_operation *op, const panel *p) PER_ISA(walk_shared_rows);
void walk_folded(const row_operation *op, const panel *p, size_t fold) PER_ISA(walk_folded);
void walk_tiles(const row_operation *op, const panel *p) PER_ISA(walk_tiles);
void walk_copied_rows(const row_operation *op, const panel *p) PER_ISA(walk_copied_rows);

// The nest's offsets start from the panel `first`.
void walk_gathered_tiles(const row_operation *op, const panel *first, loop_nest *nest)
    PER_ISA(walk_gathered_tiles);
