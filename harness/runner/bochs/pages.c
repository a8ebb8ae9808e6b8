// Hands out the guest's memory. Each page is mapped at its physical address, or not at all.
#include "harness/runner/platform.h"

#include "harness/runner/bochs/machine.h"
#include "harness/runner/bochs/ports.h"

enum { CPU_PAGE = 4096, PRESENT = 0x1, PRESENT_WRITABLE = 0x3 };
enum { BLOCKS = MACHINE_MEMORY_MIB * ((1 << 20) / WIRE_PAGE), GUARD_BLOCKS = 2 };

// Hidden, or position-independent code would look for them in a table that a flat image lacks.
#pragma GCC visibility push(hidden)
extern uint64_t page_entries[]; // boot.S lays all page tables end to end
extern const uint8_t bss_end[];
#pragma GCC visibility pop

static bool taken[BLOCKS]; // each WIRE_PAGE, whether mapped or a guard

static void set_access(uintptr_t start, size_t bytes, uint64_t access) {
  for (uintptr_t page = start; page < start + bytes; page += CPU_PAGE) {
    page_entries[page / CPU_PAGE] = access ? page | access : 0;
  }
  // Reloading CR3 empties the TLB.
  __asm__ volatile("mov %%cr3, %%rax; mov %%rax, %%cr3" : : : "rax", "memory");
}

static void set_mapped(uintptr_t start, size_t bytes, bool mapped) {
  set_access(start, bytes, mapped ? PRESENT_WRITABLE : 0);
  __builtin_memset(&taken[start / WIRE_PAGE - 1], mapped, bytes / WIRE_PAGE + GUARD_BLOCKS);
}

void platform_allow_reading(void *guard, bool allowed) {
  set_access((uintptr_t)guard, WIRE_PAGE, allowed ? PRESENT : 0);
}

static size_t cmos_register(uint8_t index) {
  port_write8(0x70, index);
  return port_read8(0x71);
}

// The CMOS has the memory above 16 MiB, in units of 64 KiB.
static size_t installed_blocks(void) {
  return ((16 << 20) + ((cmos_register(0x35) << 8 | cmos_register(0x34)) << 16)) / WIRE_PAGE;
}

void *platform_map(size_t bytes, const uint64_t *shared_offset) {
  if (shared_offset) {
    return NULL;
  }
  const size_t blocks = installed_blocks();
  size_t free_blocks = 0;
  for (size_t block = (uintptr_t)bss_end / WIRE_PAGE; block < blocks; block++) {
    free_blocks = taken[block] ? 0 : free_blocks + 1;
    if (free_blocks == bytes / WIRE_PAGE + GUARD_BLOCKS) {
      const uintptr_t start = block * WIRE_PAGE - bytes;
      set_mapped(start, bytes, true);
      return __builtin_memset((void *)start, 0, bytes);
    }
  }
  return NULL;
}

void platform_unmap(void *memory, size_t bytes) { set_mapped((uintptr_t)memory, bytes, false); }

// No page forbids it.
bool platform_allow_execution(void *memory, size_t bytes) {
  (void)memory;
  (void)bytes;
  return true;
}
