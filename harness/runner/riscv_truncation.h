// QEMU 7.2 aborts on the vector conversions that round toward zero, such as vfcvt.rtz.x.f.v, which
// is what a compiler makes of a cast to int. So there each becomes an illegal instruction, whose
// handler sets frm and runs the conversion that follows it.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Of a library that was loaded at `base` from this file.
void riscv_replace_truncations(const uint8_t *file, size_t bytes, uintptr_t base);
