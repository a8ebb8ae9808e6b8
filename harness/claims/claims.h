// Claims as users write them: KEY[=VALUE], one field or flag to a word.
#pragma once

#include <glib.h>

#include "harness/runner/protocol.h"

// How a kernel is called, which limits what it can claim.
typedef enum {
  CALLED_BY_TABLE,  // with a ulpb_call, which describes any layout
  CALLED_DENSE,     // with pointers to dense tensors
  CALLED_BY_ROW,    // the same, once for each row
  CALLED_IN_CLIENT, // on copies of the inputs, in the Python process
  NOT_CALLED,       // its outputs come from a file
} calling;

// Applies the words in order; `words` may be NULL. Fails on one that is misspelt or out of range,
// or that the way of calling cannot honour.
gboolean claim_amend(GStrv words, calling way, ulpb_claim *claim, GError **error);

// The same for a row. One that had no claim keeps the textbook budget, unless a word sets a bound.
gboolean claims_apply(GStrv words, calling way, wire_row *row, GError **error);

// Fails on what no kernel could claim.
gboolean claims_check(GStrv words, GError **error);

// A claim that has no domain gets one from -inf to +inf, whose ends can then be moved.
void claim_give_domain(ulpb_claim *claim);

// The words that turn one claim into another.
GStrv claim_words(const ulpb_claim *from, const ulpb_claim *to);
