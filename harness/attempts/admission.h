// What a kernel's claim lets it be given.
#pragma once

#include "harness/catalog/kernel.h"
#include "harness/problems/problem.h"

// Leaves out of `where` what the kernel does not take.
placement placement_for(const kernel *subject, const dataset *data, placement where);

// Why no placement of this problem would do, or NULL.
const char *reason_to_refuse(const kernel *subject, const dataset *data);
