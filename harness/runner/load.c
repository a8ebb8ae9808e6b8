#include "harness/runner/load.h"

#include "harness/runner/bare_function.h"
#include "harness/runner/cpu.h"
#include "harness/runner/library.h"
#include "harness/runner/platform.h"
#include "harness/runner/serve.h"

#if defined(__hexagon__)
#include "harness/runner/hexagon/hvx_float.h" // nogncheck
#endif

static ulpb_backend backend;
static ulpb_kernel last_row; // that loaded_kernel gave

// Reads a struct of another version of backend.h. The fields that it lacks are zero.
static void read_struct(void *ours, size_t our_size, const void *theirs, size_t their_size) {
  __builtin_memset(ours, 0, our_size);
  __builtin_memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
}

const ulpb_kernel *loaded_kernel(uint32_t index) {
  read_struct(&last_row, sizeof last_row,
              (const uint8_t *)backend.kernels + (size_t)index * backend.kernel_size,
              backend.kernel_size);
  return &last_row;
}

typedef struct {
  ulpb_task *task;
  void *context;
} tasks;

static void watch_task(void *context, size_t index) {
  const tasks *given = context;
  const uint32_t mode = cpu_float_mode();
  cpu_watch_call(given->context, index, (void (*)(void))given->task);
  if (cpu_float_mode() != mode) {
    cpu_clobbered = (wire_promise){.name = "task"}.bits;
    cpu_set_float_mode(mode);
  }
}

static const ulpb_call *unwatched;

// `call` may be the kernel's own copy.
static void watch_tasks(const ulpb_call *call, ulpb_task *task, void *context, size_t count) {
  unwatched->parallel_for(call, watch_task, &(tasks){task, context}, count);
}

static void *call_watched(void (*function)(void), const ulpb_call *call, size_t *scratch_bytes) {
  ulpb_call watched = *call;
  watched.parallel_for = watch_tasks;
  unwatched = call;
  return cpu_watch_call(&watched, (uintptr_t)scratch_bytes, function);
}

static void run_watched(const ulpb_call *call) {
  call_watched((void (*)(void))last_row.run, call, NULL);
}

kernel_function *loaded_run(uint32_t index, bool watched) {
  kernel_function *run = loaded_kernel(index)->run;
  bare_function_select(index, watched);
  return watched ? run_watched : run;
}

const char *loaded_prepare(uint32_t index, const ulpb_call *call, size_t *scratch_bytes) {
  return call_watched((void (*)(void))loaded_kernel(index)->prepare, call, scratch_bytes);
}

static const char *missing_extension(int signal, uintptr_t address) {
  enum { ILLEGAL_INSTRUCTION = 4 };
#if defined(__hexagon__)
  if (address == HVX_FLOAT_TRAP_ADDRESS) {
    return "HVX floating-point";
  }
#endif
  return signal == ILLEGAL_INSTRUCTION && library_holds_code(address)
             ? cpu_extension_of((const uint8_t *)address)
             : NULL;
}

void report_lack(const char *instruction) {
  char text[WIRE_TEXT_BYTES] = WIRE_LACKS;
  runner_append(text, sizeof text, instruction);
  runner_reply((wire_reply){.status = WIRE_UNAVAILABLE}, text);
  platform_exit();
}

void report_signal(int signal, uintptr_t address) {
  const char *extension = missing_extension(signal, address);
  if (!extension) {
    runner_report_fault(signal, address);
  }
  char text[WIRE_TEXT_BYTES] = "one of the ";
  runner_append(text, sizeof text, extension);
  runner_append(text, sizeof text, " instructions");
  report_lack(text);
}

static const char *row_defect(const ulpb_kernel *kernel) {
  if (!kernel->op || !kernel->types || !kernel->variant || !kernel->run) {
    return "a row lacks its op, types, variant or run";
  }
  const ulpb_claim *claim = kernel->claim;
  if (claim &&
      (claim->size < offsetof(ulpb_claim, input_min) || claim->size % sizeof(uint32_t) ||
       (claim->size < offsetof(ulpb_claim, alignment) && (claim->flags & ULPB_BOUNDED_DOMAIN)))) {
    return "a claim's size is not sizeof(ulpb_claim)";
  }
  return NULL;
}

// Takes the table, or says what is wrong with it.
static const char *read_table(const ulpb_backend *table) {
  read_struct(&backend, sizeof backend, table, table->size);
  if (table->size < offsetof(ulpb_backend, compiler) ||
      backend.kernel_size < offsetof(ulpb_kernel, prepare) ||
      (table->size | backend.kernel_size) % sizeof(void *) ||
      backend.kernel_count > WIRE_MAX_KERNELS || !backend.kernels) {
    return "its table has impossible sizes";
  }
  const char *defect = NULL;
  for (uint32_t i = 0; i < backend.kernel_count && !defect; i++) {
    defect = row_defect(loaded_kernel(i));
  }
  return defect;
}

static void send_row(const ulpb_kernel *kernel) {
  wire_row row = {.prepares = kernel->prepare != NULL, .claims = kernel->claim != NULL};
  runner_append(row.op, sizeof row.op, kernel->op);
  runner_append(row.types, sizeof row.types, kernel->types);
  runner_append(row.variant, sizeof row.variant, kernel->variant);
  runner_append(row.features, sizeof row.features, kernel->features);
  if (kernel->claim) {
    read_struct(&row.claim, sizeof row.claim, kernel->claim, kernel->claim->size);
  }
  platform_write(&row, sizeof row);
}

static const char *not_exported(const wire_function *function) {
  static char missing[WIRE_TEXT_BYTES] = "it does not export ";
  runner_append(missing, sizeof missing, function->symbol);
  return missing;
}

static const char *take_functions(const wire_function *functions, uint32_t count) {
  if (functions->signature == WIRE_TABLE) {
    const ulpb_backend *table = library_symbol(functions->symbol);
    return table ? read_table(table) : not_exported(functions);
  }
  const ulpb_backend *table = bare_functions_begin(count);
  const char *reason = NULL;
  for (uint32_t i = 0; i < count && !reason; i++) {
    const void *found = library_symbol(functions[i].symbol);
    reason = found ? bare_function_set(i, &functions[i], found) : not_exported(&functions[i]);
  }
  reason = reason ? reason : read_table(table);
  backend.compiler = library_symbol(WIRE_COMPILER_SYMBOL);
  return reason;
}

// A 0 follows the bytes.
static void *receive(uint64_t bytes) {
  uint8_t *memory = runner_map(wire_room_for(bytes), NULL);
  platform_read(memory, (size_t)bytes);
  return memory;
}

void load_library(const wire_request *request) {
  const wire_function *functions = receive(request->repeat * sizeof *functions);
  void *payload = receive(request->bytes);
  runner_watch_harness(request);
  const char *reason = request->command == WIRE_LOAD_PATH
                           ? library_from_path(payload)
                           : library_from_image(payload, (size_t)request->bytes);
  reason = reason ? reason : take_functions(functions, (uint32_t)request->repeat);
  platform_unmap(payload, (size_t)wire_room_for(request->bytes));
  if (reason) {
    runner_reply((wire_reply){.status = WIRE_REFUSED}, reason);
    return;
  }
  runner_reply(
      (wire_reply){.status = WIRE_DONE, .value = backend.kernel_count, .build = library_build()},
      backend.compiler);
  for (uint32_t i = 0; i < backend.kernel_count; i++) {
    send_row(loaded_kernel(i));
  }
}
