// Finds a domain that leaves a failing input out.
#pragma once

#include "harness/verify/remedy_trials.h"

// Whether the kernel is a function of one float that may be tried on inputs of our choice.
bool can_probe(const inquiry *q);

// For such a kernel: values of every size and sign, and the special ones.
trial_case survey_of(const inquiry *q);

// For any other that may be tried so: rows made of the ends of its domain, which the generated
// inputs may not come near. False if there are none.
bool corners_of(const inquiry *q, const ulpb_claim *claim, trial_case *corners);

// Narrows the claim's domain. False if the failure is not at the edge of one that would be of use.
// `lenient` is the claim with every excuse that the kernel might go on to need.
bool narrow_domain(inquiry *q, const symptom *seen, const ulpb_claim *lenient, ulpb_claim *claim);

// A number of `digits` significant digits: `value`, or the next one toward `toward`.
double round_decimal(double value, int digits, double toward);
