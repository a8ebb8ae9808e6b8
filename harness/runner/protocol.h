// What the harness and a runner say to each other: little-endian structs with the same layout on
// 32-bit and 64-bit targets. The runner sends `wire_hello`, then one `wire_reply` per request.
#pragma once

#include "harness/runner/wire_load.h"

enum {
  WIRE_OPERANDS = 7,
  WIRE_SCRATCH_SLOT = WIRE_OPERANDS,
  WIRE_SLOTS = WIRE_OPERANDS + 1,
  WIRE_PARAMS = 27,
  WIRE_PAGE = 65536, // the largest page of any target; slots and guards are multiples of it
  WIRE_SHARED_FD = 3,
  WIRE_TRANSIT_SECONDS = 1, // added to a deadline without shared memory, for bytes on their way
  WIRE_PROCESS_ROUNDS = 4,  // in lockstep, a new process takes over after this many
};

// Whole pages, with at least one byte to spare.
static inline uint64_t wire_room_for(uint64_t bytes) { return (bytes / WIRE_PAGE + 1) * WIRE_PAGE; }

#define WIRE_REPLY_MARK 0x52504c55u

enum {
  // `repeat` of wire_function and `bytes` of path follow; `value` rows follow the reply.
  WIRE_LOAD_PATH = 1,
  WIRE_LOAD_IMAGE, // the same, but the shared object itself follows
  WIRE_PREPARE,    // the reply's `value` is the scratch size
  WIRE_RUN,        // one call, whose registers and floating-point mode are watched
  WIRE_TIME,       // `repeat` calls; the reply's `value` is their time in nanoseconds
  WIRE_COPY,       // as WIRE_TIME, of a copy from slot 0 to the scratch: `bytes` per thread
};

// How the tasks of a call run.
enum {
  WIRE_POOL,     // on pthreadpool's threads
  WIRE_IN_TURN,  // one after the other
  WIRE_LOCKSTEP, // two at a time, steered into any race
};

// A slot is a region with an inaccessible page at each end.
typedef struct {
  uint64_t shared_offset; // in WIRE_SHARED_FD
  uint64_t bytes;
  // Without shared memory, this window follows the request (if `send`) and the reply (if `fetch`).
  uint64_t window_start;
  uint64_t window_bytes;
  uint32_t send;
  uint16_t fetch;
  uint16_t end_is_readable; // the page after the slot may be read, though not written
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
  uint32_t deadline_seconds; // after which the harness takes the call for hung
  uint32_t axis;
  uint32_t input_count;
  uint32_t output_count;
  uint32_t param_count;
  uint16_t threads;
  uint16_t schedule;
  uint32_t round; // in lockstep: chooses which tasks meet, and how

  // For WIRE_TIME; see timed_calls.h. If slot 0 is fetched, it stays as the last call saw it.
  // To count instructions, `lap_calls` is 0. The input then changes once, unless `variation` is 0,
  // and the reply's `value` is the address of a function that ran before and after the calls.
  uint32_t lap_calls;
  uint16_t varied_axis;
  uint16_t marks_output; // the first element is marked before each lap, and must be written
  uint64_t variation;    // counts the calls so far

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
  uint64_t build;        // after loading: a digest of the code
  uint64_t clobbered;    // a wire_promise that was broken, or 0
  uint16_t unwritten;    // a marked output was left as it was
  uint8_t ran_at_once;   // some tasks did
  uint8_t own_threads;   // the backend has started threads of its own
  uint32_t changed_mode; // the call or the loading changed the floating-point mode
  int64_t fault_slot;    // whose guard was touched, or -1
  int64_t fault_offset;
  char text[WIRE_TEXT_BYTES];
} wire_reply;

_Static_assert(sizeof(wire_request) == 1456, "one layout everywhere");
