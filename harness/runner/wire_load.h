// The part of the protocol that describes a runner, and the library that it loads.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <ulpbench/backend.h>

enum { WIRE_NAME_BYTES = 64, WIRE_TEXT_BYTES = 256, WIRE_MAX_KERNELS = 16384 };

#define WIRE_GREETING "\x01ulpbench-runner"

// What becomes of the lanes that an instruction leaves to the CPU, as RISC-V's may in a tail or
// under a mask.
enum { WIRE_LANES_DEFINED, WIRE_LANES_ONES, WIRE_LANES_KEPT, WIRE_LANES_MIXED, WIRE_LANES_COUNT };

// Of scalable vectors; all 0 if there are none.
typedef struct {
  uint32_t bits;
  uint32_t agnostic_lanes; // WIRE_LANES_*
} wire_vectors;

typedef struct {
  char greeting[16];    // lets the harness skip a launcher's banner
  uint32_t translated;  // an emulator, not the CPU, executes the runner's code
  uint32_t opens_files; // takes WIRE_LOAD_PATH
  uint32_t has_threads;
  wire_vectors vectors;
  char features[WIRE_TEXT_BYTES]; // separated by spaces
} wire_hello;

// How a bare function is called.
enum {
  WIRE_TABLE, // it is none: the library is a backend
  WIRE_ARRAY,
  WIRE_MATRIX, // as WIRE_ARRAY, with rows and columns for the count
  WIRE_SCALAR,
  WIRE_VECTOR,
  WIRE_XNNPACK,          // one call for all elements
  WIRE_XNNPACK_ROWS,     // one for each row
  WIRE_XNNPACK_MAX,      // the same, and its output must start as the least value
  WIRE_XNNPACK_REVERSED, // the same, with the second input first
  WIRE_CMSIS,            // of 8 bits
  WIRE_CMSIS_S16,
  WIRE_CMSIS_FLOAT,
  WIRE_CALL, // it takes the ulpb_call: the harness wrote it around a --call
};

static inline bool wire_passes_values(uint32_t signature) {
  return signature == WIRE_SCALAR || signature == WIRE_VECTOR;
}

enum { WIRE_CMSIS_TABLE = 513 };

typedef struct {
  char symbol[WIRE_TEXT_BYTES];
  uint32_t is_pointer; // the symbol is a variable that points to the function
  uint32_t signature;
  uint32_t vector_bytes; // of WIRE_VECTOR; 0 if scalable
  uint32_t registers;    // in each of its scalable vectors
  uint32_t is_marked; // its symbol, which the runner cannot see, is marked for a variant convention
  uint32_t ignores_mark;      // it is held to no such convention, whatever its symbol says
  uint32_t vector_convention; // its name promises AArch64's, even if its symbol is not marked so
  uint32_t hides_params; // XNNPACK's `params` points at no memory, which shows whether it is read
  uint32_t has_constants;

  // What XNNPACK's `params` points at, in place of zeros; or the tables of WIRE_CMSIS_S16.
  union {
    uint8_t bytes[2 * WIRE_CMSIS_TABLE * sizeof(int16_t)];
    float aligned;
    int16_t tables[2][WIRE_CMSIS_TABLE];
  } constants;
} wire_function;

// In a symbol's st_other: STO_AARCH64_VARIANT_PCS, and STO_RISCV_VARIANT_CC.
enum { WIRE_VARIANT_MARK = 0x80 };

// A string in a library that the harness built.
#define WIRE_COMPILER_SYMBOL "ulpb_compiler"

// wire_reply.clobbered names a promise of the calling convention that was broken: a register that
// was not restored, such as "x19", or one of "sp", "stack", "df", "x87", "vstart" and "task".
typedef union {
  uint64_t bits;
  char name[8];
} wire_promise;

// Starts the text of WIRE_UNAVAILABLE if the target cannot execute an instruction of the library.
#define WIRE_LACKS "the target lacks an instruction that it uses: "

typedef struct {
  char op[WIRE_NAME_BYTES];
  char types[WIRE_NAME_BYTES];
  char variant[WIRE_NAME_BYTES];
  char features[WIRE_TEXT_BYTES];
  uint32_t prepares;
  uint32_t claims;
  ulpb_claim claim;
} wire_row;

_Static_assert(sizeof(wire_row) == 520, "one layout everywhere");
