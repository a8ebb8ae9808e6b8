// Judges a problem's outputs, wherever they were computed.
#pragma once

#include <math.h>

#include "harness/attempts/stage.h"
#include "harness/attempts/steps.h"
#include "harness/problems/problem.h"
#include "reference/choices.h"
#include "reference/judge.h"

// How kernels are tried.
typedef struct {
  double max_ulp;   // replaces their bounds, unless it is negative
  int timeout;      // seconds
  int jobs;         // threads that may judge one large problem
  bool lists_loops; // a count comes with its hottest loop
} trial_settings;

// What a kernel, or a file of outputs, is held to. Threads may share one.
struct standard {
  trial_settings settings;
  ulpb_claim claim;
  bool has_own_bound; // if not, it may flush, and choose its answers where libraries differ
  GMutex lock;
  choices chosen;
};

// `claim` may be NULL.
struct standard standard_for(trial_settings settings, const ulpb_claim *claim);

// The same standard, with none of the kernel's choices yet.
static inline struct standard standard_afresh(const struct standard *standard) {
  return (struct standard){.settings = standard->settings,
                           .claim = standard->claim,
                           .has_own_bound = standard->has_own_bound};
}

typedef struct {
  GError *error;
  bool judged;
  judgement verdict;
  finding culprit;      // the element that the error is about, if it is about one
  uint64_t digest;      // of the outputs, if they are few
  bool has_own_threads; // so the same call may come out otherwise
  sweep_steps steps;    // of a sweep
  overrun overrun;
} outcome;

// Only errors above these need MPFR's time.
typedef struct {
  double ulp, raw_ulp;
} known_errors;

#define NOTHING_KNOWN ((known_errors){-1, 0})
#define NO_WORST_CASE_WANTED ((known_errors){INFINITY, INFINITY})

// `data` holds the problem's inputs. Unless it is large, it gets their truth, for the next kernel.
outcome appraise(struct standard *standard, const struct problem *problem, dataset *data,
                 const void *const outputs[], known_errors known);
