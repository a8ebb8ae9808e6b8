// One backend on one target, with a pool of idle sessions that threads share.
#pragma once

#include "harness/targets/counter.h"
#include "harness/targets/session.h"
#include "reports/result.h"

struct site {
  const library *code;
  struct target *target;
  GAsyncQueue *idle;
  GAsyncQueue *idle_large; // kept for large problems, since a small one would free their memory
  GAsyncQueue *idle_counters;

  // From the first session. If there could be none, `unavailable` says why.
  GError *unavailable;
  wire_hello hello;
  GArray *rows;
  char *compiler;
  uint64_t build; // a digest of the loaded code
  bool loading_changes_mode;
};

// Takes the target.
struct site *site_open(const library *code, struct target *target);
void site_free(struct site *site);

bool site_is_emulated(const struct site *site);

// Of an ERROR_UNAVAILABLE: REASON_UNSUPPORTED if the target lacks an instruction, else
// REASON_UNAVAILABLE.
enum reason_code site_reason_code(const GError *error);

struct session *site_borrow(struct site *site, GError **error);
void site_give_back(struct site *site, struct session *session);

struct session *site_borrow_large(struct site *site, GError **error);
void site_give_back_large(struct site *site, struct session *session);

// As counter_open. One that `steps` is closed, not given back.
struct counter *site_borrow_counter(struct site *site, bool steps, GError **error);
void site_give_back_counter(struct site *site, struct counter *counter);

// Ends the idle sessions, and with them their processes and memory.
void site_rest(struct site *site);

// The same, but `next`, which may be NULL, gets the pages that held large tensors.
void site_hand_over(struct site *site, struct site *next);
