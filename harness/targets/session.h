// One runner with one backend loaded, and the harness's side of its slots.
#pragma once

#include "harness/runner/protocol.h"
#include "harness/targets/channel.h"
#include "harness/targets/target.h"

// What a runner loads.
typedef struct {
  char *path;
  GBytes *image;     // the file, for targets that cannot open it; NULL if `path` is a loader's name
  GArray *functions; // of wire_function; a backend has one, for its table
  bool fresh_copy;   // load the image even where the path would do, so that it gets new pages
} library;

struct session {
  const struct target *target;
  library code;
  bool is_small;         // its machine, until the memory runs out
  wire_request prepared; // the last WIRE_PREPARE, for a larger machine
  channel *channel;      // NULL once it has died
  wire_hello hello;
  GArray *rows; // of wire_row
  char compiler[WIRE_TEXT_BYTES];
  uint64_t build; // a digest of the code that was loaded
  bool loading_changes_mode;
  uint64_t timed_calls; // so far
  bool has_own_threads; // the library has started some

  int memory; // backs the slots; the runner maps it too if the target shares memory
  uint64_t memory_bytes;
  struct {
    uint8_t *memory;
    uint64_t bytes, offset;
  } slots[WIRE_SLOTS];
};

struct session *session_open(const struct target *target, const library *code, GError **error);
void session_close(struct session *session);

// As closing it and opening another, but the slots keep their pages.
struct session *session_reopen(struct session *session, const struct target *target,
                               const library *code, GError **error);

// Gives a slot room for `bytes`. Its contents stay only if its size does.
void session_reserve(struct session *session, size_t slot, size_t bytes);

// Sends the request, with the slots' places filled in, and awaits the reply. A fault that the
// runner reports is returned in `reply`; the error is for one that it cannot.
gboolean session_exchange(struct session *session, wire_request *request, wire_reply *reply,
                          GError **error);
