// What the harness and a runner say to each other: little-endian structs with the same layout on
// 32-bit and 64-bit targets. The runner sends `wire_hello`, then one `wire_reply` per request.
#pragma once

#include <stdint.h>

#include <ulpbench/backend.h>

enum {
  WIRE_OPERANDS = 7,
  WIRE_SCRATCH_SLOT = WIRE_OPERANDS,
  WIRE_SLOTS = WIRE_OPERANDS + 1,
  WIRE_PARAMS = 27,
  WIRE_NAME_BYTES = 64,
  WIRE_TEXT_BYTES = 256,
  WIRE_MAX_KERNELS = 16384,
  WIRE_PAGE = 65536, // the largest page of any target; slots and guards are multiples of it
  WIRE_SHARED_FD = 3,
};

#define WIRE_GREETING "\x01ulpbench-runner"
#define WIRE_REPLY_MARK 0x52504c55u

typedef struct {
  char greeting[16];    // lets the harness skip a launcher's banner
  uint32_t translated;  // an emulator, not the CPU, executes the runner's code
  uint32_t opens_files; // takes WIRE_LOAD_PATH
  uint32_t has_threads;
  uint32_t vector_bits;           // of scalable vectors, or 0
  char features[WIRE_TEXT_BYTES]; // separated by spaces
} wire_hello;

enum {
  WIRE_LOAD_PATH = 1, // a wire_function and `bytes` of path follow; `value` rows follow the reply
  WIRE_LOAD_IMAGE,    // the same, but the shared object itself follows
  WIRE_PREPARE,       // the reply's `value` is the scratch size
  WIRE_RUN,           // `repeat` calls; the reply's `value` is their time in nanoseconds
  WIRE_COPY,          // as WIRE_RUN, of a copy from slot 0 to the scratch: `bytes` per thread
};

// How a bare function is called.
enum {
  WIRE_TABLE, // it is none: the library is a backend
  WIRE_ARRAY,
  WIRE_MATRIX, // as WIRE_ARRAY, with rows and columns for the count
  WIRE_SCALAR,
  WIRE_VECTOR,
  WIRE_XNNPACK,
  WIRE_CMSIS,
};

typedef struct {
  char symbol[WIRE_TEXT_BYTES];
  uint32_t signature;
  uint32_t vector_bytes; // of WIRE_VECTOR; 0 if scalable
} wire_function;

// A slot is a region with an inaccessible page at each end.
typedef struct {
  uint64_t shared_offset; // in WIRE_SHARED_FD
  uint64_t bytes;
  // Without shared memory, this window follows the request (if `send`) and the reply (if `fetch`).
  uint64_t window_start;
  uint64_t window_bytes;
  uint32_t send;
  uint32_t fetch;
} wire_slot;

typedef struct {
  uint32_t slot;
  uint32_t type;
  uint64_t offset; // of element 0 in the slot, in bytes
  uint32_t rank;
  uint32_t block;
  uint64_t shape[ULPB_MAX_RANK];
  int64_t stride[ULPB_MAX_RANK];
} wire_tensor;

typedef struct {
  uint32_t command;
  uint32_t kernel;
  uint32_t shared;
  uint32_t deadline_seconds; // after which the runner ends itself, even if the harness is gone
  uint32_t axis;
  uint32_t input_count;
  uint32_t output_count;
  uint32_t param_count;
  uint16_t threads;
  uint16_t in_turn; // tasks run one after the other
  uint32_t checked; // watch the registers and the floating-point mode, at some cost in time
  uint64_t bytes;
  uint64_t repeat;
  uint64_t scratch_offset;
  wire_slot slots[WIRE_SLOTS];
  wire_tensor operands[WIRE_OPERANDS]; // inputs, then outputs
  double params[WIRE_PARAMS];
} wire_request;

enum {
  WIRE_DONE = 1,
  WIRE_REFUSED,     // by `prepare`, or the library is no backend; `text` says why
  WIRE_UNAVAILABLE, // the runner cannot do it, through no fault of the backend; it then exits
  WIRE_FAULT,       // `value` is Linux's signal number; the runner then exits
};

typedef struct {
  uint32_t mark;
  uint32_t status;
  uint64_t value;
  uint32_t clobbered;    // bit i: the i-th callee-saved register was not restored
  uint32_t changed_mode; // the call or the loading changed the floating-point mode
  int64_t fault_slot;    // whose guard was touched, or -1
  int64_t fault_offset;
  char text[WIRE_TEXT_BYTES];
} wire_reply;

typedef struct {
  char op[WIRE_NAME_BYTES];
  char types[WIRE_NAME_BYTES];
  char variant[WIRE_NAME_BYTES];
  char features[WIRE_TEXT_BYTES];
  uint32_t prepares;
  uint32_t claims;
  ulpb_claim claim;
} wire_row;

_Static_assert(sizeof(wire_request) == 1440 && sizeof(wire_row) == 504, "one layout everywhere");
