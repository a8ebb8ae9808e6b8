// The start of the guest's disk, by DMA.
#pragma once

#include <stddef.h>

void disk_start(void);

// Each moves whole sectors, from 1 byte to 64 KiB. `memory` is aligned to 64 KiB.
void disk_read(void *memory, size_t bytes);
void disk_write(const void *memory, size_t bytes);
