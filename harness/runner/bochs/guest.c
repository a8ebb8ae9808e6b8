// The runner as the only program of a PC that Bochs emulates.
#include "harness/runner/platform.h"

#include "harness/runner/bochs/disk.h"
#include "harness/runner/bochs/faults.h"
#include "harness/runner/cpu.h"
#include "harness/runner/serve.h"

// Emulated time says nothing about a kernel's speed.
uint64_t platform_nanoseconds(void) { return 0; }

// The launcher ends a hung guest once the harness is gone.
void platform_watch_harness(uint32_t seconds) { (void)seconds; }

void platform_describe(wire_hello *hello) {
  hello->translated = 1;
  cpu_describe(hello);
}

// Called by boot.S.
_Noreturn void guest_main(void) {
  disk_start();
  faults_catch();
  runner_serve();
}
