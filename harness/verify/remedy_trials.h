// Tries a failing kernel under other claims.
#pragma once

#include "harness/attempts/ledger.h"
#include "harness/claims/claims.h"

// A problem, and the kernel to try on it. For outputs from a file there is no kernel.
typedef struct {
  const struct kernel *kernel;
  struct problem problem;
} trial_case;

// What came of trying everything again.
typedef struct {
  bool passed;
  uint64_t elements; // that were judged
  symptom symptom;   // of the first failure; its code is no fault if there was none
  trial_case failing;
} retrial;

// Sets the failure from a ledger that has one. `kernel` has its original claim.
void retrial_take_failure(retrial *all, const struct ledger *ledger, const struct kernel *kernel);

typedef struct {
  ulpb_claim claim; // under which it failed
  calling way;
  bool is_batch;         // of hard inputs, about half of which lie far out
  bool inputs_are_given; // by the user, so no others may be tried
  retrial (*try_all)(const ulpb_claim *claim, void *context);
  // For outputs from a file: judges one problem's again.
  symptom (*try_saved)(const struct problem *problem, const ulpb_claim *claim, void *context);
  void *context;
} remedy_settings;

// A copy of a kernel that has another claim. It must not move.
typedef struct {
  struct kernel kernel;
  wire_row row;
} amended_kernel;

void amend_kernel(amended_kernel *copy, const struct kernel *kernel, const ulpb_claim *claim);

// A search for a remedy.
typedef struct {
  const remedy_settings *settings;
  const struct ledger *failed;
  double cost; // in elements
} inquiry;

bool inquiry_is_exhausted(const inquiry *q);

// Its code is no fault if the problem passes.
symptom try_claim(inquiry *q, const trial_case *on, const ulpb_claim *claim);
