// One kernel on one problem: the call, the checks of its conduct, and the judgement of its outputs.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/options.h"
#include "harness/problems/problem.h"
#include "reference/conventions.h"
#include "reference/judge.h"

// What a kernel, or a file of outputs, is held to. Threads may share one.
typedef struct {
  ulpb_claim bound;
  bool is_textbook; // there is no bound, so the textbook budget and its own conventions hold
  int timeout;
  GMutex lock;
  conventions chosen;
} standard;

// `claim` may be NULL. --max-ulp replaces its bound.
standard standard_for(const options *given, const ulpb_claim *claim);

typedef struct {
  GError *error;
  bool judged;
  judgement verdict;
  finding culprit; // the element that the error is about, if it is about one
  uint64_t digest; // of the outputs, if they are few
} outcome;

// Only errors above these need MPFR's time.
typedef struct {
  double ulp, raw_ulp;
} known_errors;

#define NOTHING_KNOWN ((known_errors){-1, 0})

// `data` holds the problem's inputs, and gets their truth if it is needed and not yet there.
outcome attempt(const kernel *subject, standard *held_to, const problem *which, dataset *data,
                known_errors known);

// The same for outputs computed elsewhere.
outcome appraise(standard *held_to, const problem *which, dataset *data,
                 const void *const outputs[], known_errors known);
