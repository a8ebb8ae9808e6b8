// A QEMU plugin that counts the guest's instructions (on Hexagon, packets). Whenever the runner
// replies, it publishes the count at the start of the shared memory, where the harness reads it.
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include "harness/runner/protocol.h"

// Debian ships no qemu-plugin.h. These keep their signatures from QEMU 4.2 to 10.
struct qemu_plugin_tb;
typedef void block_translated(uint64_t id, struct qemu_plugin_tb *block);
typedef void block_executed(unsigned cpu, void *data);
typedef void system_call_made(uint64_t id, unsigned cpu, int64_t number);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, block_translated *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block, block_executed *callback,
                                          int flags, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, system_call_made *callback);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
__attribute__((weak)) void qemu_plugin_scoreboard_new(void);

#define EXPORTED __attribute__((visibility("default")))

enum { WRITE_SYSTEM_CALL = 64 }; // in Linux's generic table, which AArch64 and Hexagon use

EXPORTED int qemu_plugin_version = 1;

static uint64_t executed;
static volatile uint64_t *published;

// QEMU 9 brought scoreboards and refuses version 1; earlier ones refuse version 2.
__attribute__((constructor)) static void choose_version(void) {
  qemu_plugin_version = qemu_plugin_scoreboard_new ? 2 : 1;
}

static void on_execution(unsigned cpu, void *instructions) {
  (void)cpu;
  executed += (uintptr_t)instructions;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *block) {
  (void)id;
  qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, 0,
                                       (void *)qemu_plugin_tb_n_insns(block));
}

static void on_system_call(uint64_t id, unsigned cpu, int64_t number) {
  (void)id;
  (void)cpu;
  if (number == WRITE_SYSTEM_CALL) {
    *published = executed;
  }
}

EXPORTED int qemu_plugin_install(uint64_t id) {
  published = mmap(NULL, sizeof *published, PROT_WRITE, MAP_SHARED, WIRE_SHARED_FD, 0);
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
  return published == MAP_FAILED;
}
